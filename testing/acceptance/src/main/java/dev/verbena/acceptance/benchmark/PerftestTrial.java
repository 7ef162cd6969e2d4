package dev.verbena.acceptance.benchmark;

import dev.verbena.acceptance.benchmark.measure.Checkout;
import dev.verbena.acceptance.benchmark.measure.Child;
import dev.verbena.acceptance.benchmark.measure.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A server and a client of perftest under one {@code verbena run}. Two earlier pairs warm the JVM up. */
record PerftestTrial(Path launcher, List<String> runOptions, String program, int size, String options)
        implements Trial {
    /**
     * Two spinning programs leave the JVM's compiler little time. The first pair's exit also makes it compile the data
     * path again, so two pairs warm it up, each for this multiple of the usual time.
     */
    private static final int WARM_UP_FACTOR = 2;

    @Override
    public String name() {
        return String.join(" ", "run", String.join(" ", runOptions), "--", program, "-s " + size, options)
                .replaceAll(" +", " ")
                .strip();
    }

    @Override
    public Sample run(Times times) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(launcher.toString(), "run"));
        command.addAll(runOptions);
        command.addAll(List.of("--", "bash", "-c", script(times, UcxTrial.freePort())));
        try (Child run = new Child(command, Map.of())) {
            return parse(run.output(times.deadline()));
        }
    }

    /** perftest counts whole seconds. Its server prints nothing into a pipe, so the socket shows that it is ready. */
    private String script(Times times, int port) {
        String figure = isLatency() ? "latency" : "bandwidth";
        String test = program + " -F -p " + port + " -s " + size + " --output " + figure + " " + options;
        return """
                set -e
                for seconds in %1$s %1$s %2$s; do
                  %3$s -D $seconds >/dev/null &
                  until grep -qsE ':%4$04X [0-9A-F:]+ 0A ' /proc/net/tcp /proc/net/tcp6; do kill -0 $!; sleep 0.02; done
                  %3$s -D $seconds 127.0.0.1
                  wait $!
                done
                """.formatted(whole(times.warmUp() * WARM_UP_FACTOR), whole(times.measured()), test, port);
    }

    private boolean isLatency() {
        return program.endsWith("_lat");
    }

    private static long whole(double seconds) {
        return Math.max(1, Math.round(seconds));
    }

    /** The last line is the mean half round trip in microseconds, or the mean bandwidth in units of 2^20 bytes a second. */
    private Sample parse(String output) throws IOException {
        double figure = output.lines()
                .map(String::strip)
                .reduce((_, last) -> last)
                .filter(line -> line.matches("[0-9]+\\.[0-9]+"))
                .map(Double::parseDouble)
                .orElseThrow(() -> new IOException(program + " printed no figure: " + output));
        double mibEach = (double) size / (1 << 20);
        double rate = isLatency() ? 1e6 / figure : figure / mibEach;
        return new Sample(1e6 / rate, rate, rate * mibEach);
    }

    @Override
    public Optional<Trial> on(Checkout other) {
        return Optional.of(new PerftestTrial(other.launcher(), runOptions, program, size, options));
    }
}
