package dev.verbena.acceptance.soak;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The other process, as the first sees it; and its {@link #main}. It prints a line for each stage, or for what it finds. */
public final class PeerProcess implements AutoCloseable {
    private static final String READY = "ready";
    private static final String WORKING = "working";

    private final InetAddress address;
    private final InetAddress first;
    private final Path folder;
    private final AtomicLong life = new AtomicLong();
    private @Nullable Process process;

    PeerProcess(InetAddress address, InetAddress first, Path folder) {
        this.address = address;
        this.first = first;
        this.folder = folder;
    }

    /** Takes its own address, the first process's, the folder and a seed. It ends with its standard input. */
    public static void main(String[] args) throws IOException, InterruptedException {
        ExitOnError.arm();
        Thread.ofPlatform().daemon().start(PeerProcess::haltAtEndOfInput);
        SoakServers side = new SoakServers(InetAddress.ofLiteral(args[0]), Path.of(args[2]));
        IO.println(READY);
        ClientThreads callers = new ClientThreads(
                side.workloads(InetAddress.ofLiteral(args[1])), ClientThreads.NEVER_KILLED, Long.parseLong(args[3]));
        try {
            while (true) {
                callers.awaitProgress();
                IO.println(WORKING);
            }
        } catch (SoakFailure e) {
            IO.println(e.getMessage());
            Runtime.getRuntime().halt(1);
        }
    }

    private static void haltAtEndOfInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // The first process is gone either way.
        }
        Runtime.getRuntime().halt(1);
    }

    InetAddress address() {
        return address;
    }

    long life() {
        return life.get();
    }

    long kills() {
        return life.get() / 2;
    }

    void start(long seed) throws IOException, InterruptedException, SoakFailure {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        // It never lives long enough for the optimising compiler to pay.
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        PeerProcess.class.getName(),
                        address.getHostAddress(),
                        first.getHostAddress(),
                        folder.toString(),
                        Long.toString(seed))
                .redirectErrorStream(true)
                .redirectOutput(log().toFile())
                .start();
        awaitLines(READY, 1);
        life.incrementAndGet();
    }

    /** Waits until each of its callers has finished one more workload. */
    void awaitProgress() throws IOException, InterruptedException, SoakFailure {
        awaitLines(WORKING, count(WORKING) + 1);
    }

    private int count(String line) throws IOException {
        return Collections.frequency(Files.readAllLines(log()), line);
    }

    private Path log() {
        return folder.resolve("peer.log");
    }

    private void awaitLines(String line, int count) throws IOException, InterruptedException, SoakFailure {
        long deadline = System.nanoTime() + ClientThreads.HANG.multipliedBy(2).toNanos();
        while (count(line) < count) {
            checkAlive();
            if (System.nanoTime() - deadline > 0) {
                throw new SoakFailure("The peer hangs before it is " + line + ":\n" + Files.readString(log()));
            }
            Thread.sleep(10);
        }
    }

    private void checkAlive() throws IOException, SoakFailure {
        if (!requireNonNull(process).isAlive()) {
            throw new SoakFailure("The peer ended by itself:\n" + Files.readString(log()));
        }
    }

    void kill() throws IOException, SoakFailure {
        checkAlive();
        life.incrementAndGet();
        close();
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
