package dev.verbena.acceptance.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a class of this package as a server, which prints its port, and as a caller, which prints its rate. */
final class JavaPair {
    static final String OWN_CLASS_PATH = System.getProperty("java.class.path");

    private JavaPair() {}

    static List<String> java(String classPath, Class<?> main) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp", classPath, main.getName());
    }

    static Trial.Sample run(
            List<String> program, List<String> first, BareSocket.Traffic traffic, int size, Trial.Times times)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(program);
        command.addAll(first);
        command.addAll(List.of(traffic.name(), Integer.toString(size)));
        try (Child server = new Child(List.copyOf(command), Map.of())) {
            command.addAll(List.of(server.firstLine(times.deadline()), times.warmUpText(), times.measuredText()));
            try (Child client = new Child(command, Map.of())) {
                double rate = Double.parseDouble(client.output(times.deadline()).strip());
                int messagesAnOperation = traffic == BareSocket.Traffic.PING_PONG ? 2 : 1;
                return new Trial.Sample(1e6 / rate / messagesAnOperation, rate, rate * size / (1 << 20));
            }
        }
    }
}
