package dev.verbena.acceptance.adapter;

import java.io.File;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** Repeats a row of {@code verbena bench} with perftest's server and client, both on the adapter. */
final class Perftest {
    private static final int LEAST_ITERATIONS = 16;
    /** perftest keeps a timestamp for each request. */
    private static final int MOST_ITERATIONS = 5_000_000;

    private static final int CALLS = 10;
    private static final Duration BEFORE_A_CALL = Duration.ofMillis(300);

    private final Children children;
    private final Adapter adapter;
    private final Duration deadline;
    private final StringBuilder log = new StringBuilder();
    private boolean hung;

    Perftest(Children children, Adapter adapter, Duration deadline) {
        this.children = children;
        this.adapter = adapter;
        this.deadline = deadline;
    }

    static boolean isInstalled() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "ib_send_lat")));
    }

    /** Each command, and what it printed. */
    String log() {
        return log.toString();
    }

    /** The figure in the row's unit, or nothing if perftest failed. After one hang, no other row is tried. */
    OptionalDouble measure(BenchRow row) throws StoppedException {
        try {
            return hung ? OptionalDouble.empty() : runPair(command(row));
        } catch (IOException e) {
            log.append(e.getMessage()).append('\n');
            return OptionalDouble.empty();
        }
    }

    private OptionalDouble runPair(List<String> command) throws IOException, StoppedException {
        List<String> call = new ArrayList<>(command);
        call.add(adapter.addressText());
        log.append("$ ").append(String.join(" ", call)).append('\n');
        try (Child server = children.start(command)) {
            // The server prints nothing into a file until it ends, so only a call shows whether it listens yet.
            for (int calls = 0; calls < CALLS && !hung && !server.await(BEFORE_A_CALL); calls++) {
                try (Child client = children.start(call)) {
                    hung = !client.await(deadline);
                    log.append(client.output()).append(client.errors());
                    if (!hung && client.status() == 0) {
                        return parse(client.output());
                    }
                }
            }
            log.append(hung ? "The client did not end in time.\n" : "");
            log.append("The server printed:\n").append(server.output()).append(server.errors());
            return OptionalDouble.empty();
        }
    }

    /** It makes as many requests as Verbena did, since perftest's timed runs last some seconds at the least. */
    private List<String> command(BenchRow row) throws IOException {
        long wanted = Math.clamp(row.operations(), Math.max(LEAST_ITERATIONS, row.depth()), MOST_ITERATIONS);
        long iterations = Math.ceilDiv(wanted, row.batch()) * row.batch();
        List<Object> words = new ArrayList<>();
        words.add("ib_" + row.operation() + (row.isLatency() ? "_lat" : "_bw"));
        // With -R, the client's second call can come before the server listens again. Then one hangs and one may crash.
        // So it is given only on iWARP, which has no other way to connect.
        if (adapter.device().isIwarp()) {
            words.add("-R");
        }
        adapter.roceGidIndex().ifPresent(index -> words.addAll(List.of("-x", index)));
        words.addAll(List.of("-F", "-d", adapter.device().name(), "-p", freePort()));
        adapter.port().ifPresent(port -> words.addAll(List.of("-i", port.number())));
        words.addAll(List.of("-s", row.size(), "-n", iterations, "--output", row.mode()));
        if (!row.isLatency()) {
            words.addAll(List.of("-N", "-t", row.depth(), "-l", row.batch(), "-Q", row.batch()));
        }
        return words.stream().map(String::valueOf).toList();
    }

    /** On iWARP, the RDMA CM's ports are TCP's. */
    private int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, adapter.address())) {
            return socket.getLocalPort();
        }
    }

    private static OptionalDouble parse(String output) {
        return output.lines()
                .map(String::strip)
                .filter(line -> line.matches("[0-9]+\\.[0-9]+"))
                .mapToDouble(Double::parseDouble)
                .filter(figure -> figure > 0)
                .findFirst();
    }
}
