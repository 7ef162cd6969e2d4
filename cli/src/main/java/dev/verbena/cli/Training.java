package dev.verbena.cli;

import dev.verbena.cli.serve.Server;
import dev.verbena.uverbs.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.ExitCode;

/**
 * The training run for the JVM's AOT cache, which the launchers make. It runs typical commands in this JVM, so that the
 * cache holds their classes. Its servers run here too, since only one process is recorded, and they listen only on
 * loopback.
 */
final class Training {
    static final String OPTION = "--train-aot-cache";

    /** The commands that need no server. FILE stands for a small log. Add a line to make a command start sooner. */
    private static final List<String> ALONE =
            List.of("--version", "bench --help", "explain FILE", "explain --json FILE");

    private static final String BRIEFLY = " --warmup 0 --seconds 0.01";

    /** RoCE has one UDP port for each address, so each run has addresses that no user or other run is likely to want. */
    private static final String ROCE_SUBNET =
            "127." + (64 + ProcessHandle.current().pid() / 256 % 64) + "."
                    + ProcessHandle.current().pid() % 256;

    private static final List<Session> SESSIONS = List.of(
            new Session("ping --listen 127.0.0.1:0", "ping ADDR --count 1"),
            new Session(
                    "bench --listen 127.0.0.1:0",
                    "bench ADDR" + BRIEFLY,
                    "bench ADDR --no-crc --json --size 64" + BRIEFLY),
            new Session("bench --provider shm --listen 127.0.0.1:0", "bench ADDR --provider shm" + BRIEFLY),
            new Session(
                    "bench --provider roce --listen " + ROCE_SUBNET + ".1:0",
                    "bench ADDR --provider roce --bind " + ROCE_SUBNET + ".2" + BRIEFLY),
            new Session(
                    "target --memory 16m --listen 127.0.0.1:0",
                    "disk info ADDR",
                    "disk load ADDR --yes --rw randrw --json" + BRIEFLY,
                    "disk load ADDR" + BRIEFLY));

    /** A server, and the clients that call it in turn. ADDR stands for its address. */
    private record Session(String server, List<String> clients) {
        Session(String server, String... clients) {
            this(server, List.of(clients));
        }
    }

    private static final String LOG = "Jan  1 00:00:00 host kernel: Failed status 12: wr_id 0 syndrom 0x81\n";
    private static final int START_SECONDS = 60;

    private final PrintWriter out = new PrintWriter(Writer.nullWriter());
    private final PrintWriter err;
    private int status = ExitCode.OK;

    private Training(PrintWriter err) {
        this.err = err;
    }

    /** Goes on after a command has failed, since what the others teach the JVM is still of use. */
    static int run(PrintWriter err) {
        Training training = new Training(err);
        try {
            training.runAlone();
            for (Session session : SESSIONS) {
                training.runSession(session);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            return ExitCode.SOFTWARE;
        }
        return training.status;
    }

    private void runAlone() throws IOException {
        Path log = Files.createTempFile("verbena-training", ".log");
        try {
            Files.writeString(log, LOG);
            ALONE.forEach(line -> runCommand(line, "FILE", log.toString()));
            if (Run.isPossible()) {
                runCommand("run --report FILE -- true", "FILE", log.toString());
            }
        } finally {
            Files.delete(log);
        }
    }

    private void runSession(Session session) throws InterruptedException {
        CompletableFuture<String> listening = new CompletableFuture<>();
        PrintWriter log = new PrintWriter(Writer.nullWriter()) {
            @Override
            public void println(String line) {
                if (line.startsWith(Server.READY)) {
                    listening.complete(line.substring(Server.READY.length()));
                }
            }
        };
        Thread server = Thread.ofPlatform().name("verbena-training").start(() -> {
            var _ = Verbena.run(out, log, session.server().split(" "));
            listening.complete("");
        });
        try {
            String address = listening
                    .completeOnTimeout("", START_SECONDS, TimeUnit.SECONDS)
                    .join();
            if (address.isEmpty()) {
                fail(session.server());
            } else {
                session.clients().forEach(line -> runCommand(line, "ADDR", address));
            }
        } finally {
            server.interrupt();
            server.join();
        }
    }

    private void runCommand(String line, String placeholder, String value) {
        String[] args = Stream.of(line.split(" "))
                .map(word -> word.equals(placeholder) ? value : word)
                .toArray(String[]::new);
        if (Verbena.run(out, err, args) != ExitCode.OK) {
            fail(line);
        }
    }

    private void fail(String line) {
        err.println("verbena: The training command '" + line + "' failed");
        status = ExitCode.SOFTWARE;
    }
}
