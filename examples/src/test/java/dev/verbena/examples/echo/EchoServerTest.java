package dev.verbena.examples.echo;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class EchoServerTest {
    private final BlockingQueue<String> log = new LinkedBlockingQueue<>();
    private Device serverDevice;
    private Device clientDevice;
    private EchoServer server;
    private FutureTask<Void> serving;

    private void start(String provider, int maxClients) throws Exception {
        var options = DeviceOptions.defaults().withProvider(provider);
        // With RoCE an address serves one process, and this picks a free one on loopback.
        serverDevice = Device.toward(new InetSocketAddress(InetAddress.getLoopbackAddress(), 1), options);
        server = new EchoServer(serverDevice, 0, maxClients, log::add);
        clientDevice = Device.toward(server.address(), options);
        serving = new FutureTask<>(() -> {
            server.run();
            return null;
        });
        Thread.ofPlatform().daemon().start(serving);
    }

    @AfterEach
    void stop() throws Exception {
        try (var _ = serverDevice;
                var _ = clientDevice;
                var _ = server) {
            server.stop();
            serving.get();
        }
    }

    private Connection connect() throws Exception {
        return clientDevice.connect(server.address());
    }

    /** The server frees a client's place when it polls the last completion, which may follow the disconnect. */
    private Connection connectOnceThereIsRoom() throws Exception {
        while (true) {
            try {
                return connect();
            } catch (RejectedException stillFull) {
                // The test's timeout ends this loop.
            }
        }
    }

    private static void assertEchoes(Connection client, Random random) throws Exception {
        byte[] message = new byte[random.nextInt(4097)];
        random.nextBytes(message);
        client.send(message);
        assertArrayEquals(message, client.receive());
    }

    @ParameterizedTest
    @ValueSource(strings = {"iwarp", "roce", "shm"})
    void oneThreadServesManyClientsAndHearsEachDisconnect(String provider) throws Exception {
        start(provider, 32);
        var clients = new ArrayList<Callable<Void>>();
        for (int seed = 0; seed < 32; seed++) {
            var random = new Random(seed);
            clients.add(() -> {
                try (var client = connect()) {
                    for (int round = 0; round < 50; round++) {
                        assertEchoes(client, random);
                    }
                }
                return null;
            });
        }

        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (var client : threads.invokeAll(clients)) {
                client.get();
                assertEquals("A client has gone: disconnected", log.take());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iwarp", "roce", "shm"})
    void aFullServerRejectsClientsUntilOneLeaves(String provider) throws Exception {
        start(provider, 1);
        var first = connect();
        assertThrows(RejectedException.class, this::connect);

        first.close();

        assertEchoes(connectOnceThereIsRoom(), new Random(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"iwarp", "roce", "shm"})
    void aMessageThatIsTooLongEndsOnlyItsOwnConnection(String provider) throws Exception {
        start(provider, 2);
        var good = connect();
        var bad = connect();

        assertThrows(RdmaException.class, () -> {
            bad.send(new byte[4097]);
            bad.receive();
        });

        assertEquals("A client has gone: message-too-long", log.take());
        assertEchoes(good, new Random(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"iwarp", "roce", "shm"})
    void anotherThreadStopsTheServerAndClosingItDisconnectsTheClients(String provider) throws Exception {
        start(provider, 1);
        var client = connect();
        assertEchoes(client, new Random(1));

        server.stop();
        serving.get();
        server.close();

        assertTrue(client.awaitDisconnect(Duration.ofSeconds(30)));
    }
}
