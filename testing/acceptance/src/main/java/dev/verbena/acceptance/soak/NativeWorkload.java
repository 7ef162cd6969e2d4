package dev.verbena.acceptance.soak;

import dev.verbena.acceptance.soak.ProgramPair.Transfer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/** Kills a native program in the middle of a transfer. The next pair, on the same port, must then pass its data check. */
record NativeWorkload(RunProcess run, ProgramPair pair) implements SoakWorkload {
    /** A program makes far fewer calls of {@code read} than this before its first transfer. */
    private static final int READS_IN_TRANSFER = 200;

    /** The sizes that {@code rping} takes lie between this and 64 KiB. */
    private static final int MIN_BYTES = 64;

    static Map<String, SoakWorkload> all(RunProcess run) {
        Map<String, SoakWorkload> workloads = new HashMap<>();
        for (ProgramPair pair : ProgramPair.values()) {
            workloads.put("run " + pair.program, new NativeWorkload(run, pair));
        }
        return workloads;
    }

    @Override
    public void run(SplittableRandom random) throws IOException, InterruptedException, SoakFailure {
        int port = freePort();
        killOneEnd(new Transfer(run.address(), port, anyBytes(random), Transfer.ENDLESS), random);
        pass(new Transfer(run.address(), port, anyBytes(random), 1 + random.nextInt(100)));
    }

    private static int anyBytes(SplittableRandom random) {
        return MIN_BYTES + SoakWorkload.anySize(random, 65_000);
    }

    private void killOneEnd(Transfer transfer, SplittableRandom random)
            throws IOException, InterruptedException, SoakFailure {
        try (NativeProgram server = start("server", pair.server(transfer))) {
            server.awaitWhileAlive("it listens", () -> pair.isListening(transfer));
            try (NativeProgram client = start("client", pair.client(transfer))) {
                boolean serverDies = random.nextBoolean();
                NativeProgram victim = serverDies ? server : client;
                NativeProgram survivor = serverDies ? client : server;
                victim.awaitReadCalls(READS_IN_TRANSFER + random.nextInt(READS_IN_TRANSFER));
                victim.kill();
                survivor.await("it learns of its peer's death", () -> pair.hasSurvivorLearned(survivor));
                survivor.close();
                var _ = survivor.awaitEnd();
            }
        }
    }

    private void pass(Transfer transfer) throws IOException, InterruptedException, SoakFailure {
        try (NativeProgram server = start("server", pair.server(transfer))) {
            server.awaitWhileAlive("it listens", () -> pair.isListening(transfer));
            try (NativeProgram client = start("client", pair.client(transfer))) {
                client.awaitSuccess();
                server.awaitSuccess();
                if (!pair.hasPassed(transfer, server.output(), client.output())) {
                    throw client.failure(
                            "or its server failed the data check. The server printed:\n" + server.output());
                }
            }
        }
    }

    private NativeProgram start(String role, String command) throws IOException, SoakFailure {
        return new NativeProgram(run, pair.program + "-" + role, command);
    }

    /**
     * It is below the ephemeral ports, which iWARP's callers take all the time. It is not chosen by the seed, so that two
     * runs can share a machine.
     */
    private static int freePort() throws IOException {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
            try (Socket probe = new Socket()) {
                probe.bind(new InetSocketAddress(port));
                return port;
            } catch (BindException e) {
                // Another program has this one.
            }
        }
    }
}
