package dev.verbena.acceptance.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One test of {@code ucx_perftest}, over TCP on loopback. It counts iterations, so each run sizes the next. */
final class UcxTrial implements Trial {
    private static final Map<String, String> OVER_LOOPBACK = Map.of("UCX_TLS", "tcp", "UCX_NET_DEVICES", "lo");
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final int MAX_ATTEMPTS = 100;

    private final Ucx build;
    private final String test;
    private final int size;
    private double lastRate;

    /** The test's name may be followed by options. */
    UcxTrial(Ucx build, String test, int size) {
        this.build = build;
        this.test = test;
        this.size = size;
    }

    @Override
    public String name() {
        return build.name() + " " + test;
    }

    @Override
    public Sample run(Times times) throws IOException, InterruptedException {
        if (lastRate == 0) {
            lastRate = run(Math.clamp((256L << 20) / size, 100, 20_000), times).operationsPerSecond();
        }
        Sample sample = run(Math.max(100, Math.round(lastRate * times.measured())), times);
        lastRate = sample.operationsPerSecond();
        return sample;
    }

    private Sample run(long iterations, Times times) throws IOException, InterruptedException {
        String program = build.program().toString();
        String port = Integer.toString(freePort());
        List<String> command = new ArrayList<>(List.of(program, "127.0.0.1", "-p", port, "-f", "-v", "-t"));
        command.addAll(List.of(test.split(" ")));
        command.addAll(List.of("-s", "" + size, "-n", "" + iterations, "-w", "" + iterations / 10));
        try (Child server = new Child(List.of(program, "-p", port), OVER_LOOPBACK)) {
            // The server holds back its output when that is not a terminal, so only a call shows that it is ready.
            for (int attempt = 1; ; attempt++) {
                Thread.sleep(RETRY_PAUSE);
                server.checkRunning();
                try (Child client = new Child(command, OVER_LOOPBACK)) {
                    return parse(client.output(times.deadline()));
                } catch (IOException e) {
                    if (attempt == MAX_ATTEMPTS || !e.toString().contains("Connection refused")) {
                        throw e;
                    }
                }
            }
        }
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Takes the figures of the whole run. UCX's MB is 2^20 bytes, and its ping-pong latency half a round trip. */
    static Sample parse(String output) throws IOException {
        List<List<String>> lines =
                output.lines().map(line -> List.of(line.strip().split(" *, *"))).toList();
        List<String> wanted = List.of("overall_lat", "overall_mr", "overall_bw");
        List<String> names = lines.stream()
                .filter(line -> line.containsAll(wanted))
                .findFirst()
                .orElse(List.of());
        List<String> values = lines.reversed().stream()
                .filter(line -> line.size() == names.size() && line.stream().allMatch(each -> each.matches("[0-9.]+")))
                .findFirst()
                .orElseThrow(() -> new IOException("ucx_perftest printed no figures: " + output));
        double[] figures = wanted.stream()
                .mapToDouble(name -> Double.parseDouble(values.get(names.indexOf(name))))
                .toArray();
        return new Sample(figures[0], figures[1], figures[2]);
    }
}
