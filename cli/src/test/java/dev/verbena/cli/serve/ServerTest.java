package dev.verbena.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.Output;
import dev.verbena.cli.Run;
import dev.verbena.verbs.Device;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ServerTest {
    private final Output log = new Output();
    private final AtomicBoolean first = new AtomicBoolean(true);

    @Test
    void aClientForWhichNoThreadCanStartIsToldSoAndItsPlaceIsFreed() throws Exception {
        ThreadFactory failingOnce = task -> !first.getAndSet(false)
                ? new Thread(task)
                : new Thread(task) {
                    @Override
                    public void start() {
                        throw new OutOfMemoryError("unable to create native thread");
                    }
                };

        String firstClient = serveTwoClients(1, failingOnce, () -> {});

        assertThat(firstClient).contains("It cannot start another thread");
        assertThat(log.toString()).contains("cannot start another thread: unable to create native thread");
    }

    @Test
    void anErrorInOneSessionIsLoggedWithItsStackTraceAndTheNextClientIsServed() throws Exception {
        serveTwoClients(2, Thread::new, () -> {
            if (first.getAndSet(false)) {
                throw new AssertionError("a bug");
            }
        });

        assertThat(log.toString()).containsPattern("Unexpected failure: java.lang.AssertionError: a bug\\R\tat ");
    }

    /** Checks that the second client reaches a session, and returns the errors of the first. */
    private String serveTwoClients(int maxClients, ThreadFactory threads, Runnable inSession) throws Exception {
        try (Device device = Device.at(InetAddress.getLoopbackAddress())) {
            Server server = new Server(device, maxClients, new PrintWriter(log), threads);
            Server.Handler session = request -> {
                inSession.run();
                server.refuse(request, "A session ran");
            };
            Thread serving = Thread.ofPlatform().daemon().start(new FutureTask<>(() -> {
                server.run(0, request -> server.startSession(request, session), _ -> {});
                return true;
            }));
            try {
                String ping = "ping "
                        + log.await(Pattern.compile("listening on (\\S+)\\R")).group(1);
                String firstClient = Run.exiting(1, ping).err();
                assertThat(Run.exiting(1, ping).err()).contains("A session ran");
                return firstClient;
            } finally {
                serving.interrupt();
                assertThat(serving.join(Run.DEADLINE)).isTrue();
            }
        }
    }
}
