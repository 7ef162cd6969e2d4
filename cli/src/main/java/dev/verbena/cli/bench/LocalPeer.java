package dev.verbena.cli.bench;

import dev.verbena.cli.args.Address;
import dev.verbena.cli.serve.Server;
import dev.verbena.verbs.support.Addresses;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A server on this host, in a second JVM with the flags of this one. It stops when its standard input ends, which
 * happens however this process dies.
 */
public final class LocalPeer implements AutoCloseable {
    public static final String LIFELINE_OPTION = "--stop-at-end-of-input";

    private static final int START_SECONDS = 60;
    private static final int STOP_SECONDS = 5;

    private final Process process;
    private final Thread logRelay;
    private final CompletableFuture<String> listening = new CompletableFuture<>();

    private LocalPeer(Process process, PrintWriter log) {
        this.process = process;
        logRelay = Thread.ofPlatform().name("verbena-peer-log").daemon().unstarted(() -> relayLog(log));
    }

    /** Starts {@code server}, a subcommand and its options. What it logs goes to {@code log}. */
    public static LocalPeer start(
            Class<?> main, List<String> server, String provider, InetAddress host, PrintWriter log) throws IOException {
        String address = Addresses.format(new InetSocketAddress(host, 0));
        List<String> command = javaCommand(main);
        command.addAll(server);
        command.addAll(List.of("--listen", address, "--provider", provider, LIFELINE_OPTION));
        LocalPeer peer = new LocalPeer(
                new ProcessBuilder(command)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start(),
                log);
        try {
            peer.logRelay.start();
        } catch (OutOfMemoryError atLimit) {
            peer.process.destroyForcibly();
            throw atLimit;
        }
        return peer;
    }

    private static List<String> javaCommand(Class<?> main) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                // A debugger's port can be held only once.
                .filter(flag -> !flag.startsWith("-agentlib:jdwp"))
                .forEach(command::add);
        String classPath = System.getProperty("java.class.path");
        // The JVM refuses an AOT cache if native access is enabled in another way than when the cache was made.
        if (!classPath.isEmpty() && System.getProperty("sun.java.command", "").startsWith(classPath + " ")) {
            command.addAll(List.of("-jar", classPath));
            return command;
        }
        Module module = main.getModule();
        // A jar's manifest may have enabled native access, and -cp ignores the manifest.
        if (!module.isNamed() && module.isNativeAccessEnabled()) {
            command.add("--enable-native-access=ALL-UNNAMED");
        }
        command.addAll(
                module.isNamed()
                        ? List.of("--module", module.getName() + "/" + main.getName())
                        : List.of("-cp", classPath, main.getName()));
        return command;
    }

    private void relayLog(PrintWriter log) {
        try (BufferedReader lines = process.errorReader()) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(Server.READY)) {
                    listening.complete(line.substring(Server.READY.length()));
                } else {
                    log.println("peer: " + line);
                }
            }
            listening.completeExceptionally(new EOFException());
        } catch (IOException e) {
            listening.completeExceptionally(e);
        }
    }

    /** Waits until the peer listens. */
    public InetSocketAddress address() throws IOException, InterruptedException {
        try {
            return Address.parse(listening.get(START_SECONDS, TimeUnit.SECONDS)).resolve(0);
        } catch (ExecutionException e) {
            throw new IOException("The local peer ended before it was listening", e);
        } catch (TimeoutException e) {
            throw new IOException("The local peer was not listening within " + START_SECONDS + " s", e);
        }
    }

    /** Runs in the peer: interrupts the server when standard input ends, which means that the parent has gone. */
    public static void interruptAtEndOfInput(Thread server) {
        Thread.ofPlatform().name("verbena-lifeline").daemon().start(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                // A read error also means that the parent has gone.
            }
            server.interrupt();
        });
    }

    @Override
    public void close() throws IOException {
        try {
            process.getOutputStream().close();
            if (process.waitFor(STOP_SECONDS, TimeUnit.SECONDS)) {
                // If the peer failed, its last lines say why.
                var _ = logRelay.join(Duration.ofSeconds(STOP_SECONDS));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            process.destroyForcibly();
        }
    }
}
