package dev.verbena.acceptance.sockets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.sdp.Sdp;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.rmi.Remote;
import java.rmi.RemoteException;
import java.rmi.registry.LocateRegistry;
import java.rmi.registry.Registry;
import java.rmi.server.RMIClientSocketFactory;
import java.rmi.server.RMIServerSocketFactory;
import java.rmi.server.UnicastRemoteObject;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.SocketFactory;
import javax.net.ssl.SSLSocket;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import okio.Buffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Code that knows nothing of SDP is handed its factories. The devices' counters show that it went over them. */
@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce"})
class ThirdPartyTest {
    // RoCE has one UDP port an address, so test runs that share a machine each take their own.
    private static final InetAddress HOST =
            InetAddress.ofLiteral("127.7." + ProcessHandle.current().pid() % 256 + ".1");

    private static final HeldCertificate CERTIFICATE = new HeldCertificate.Builder()
            .addSubjectAlternativeName(HOST.getHostAddress())
            .build();

    private static final HandshakeCertificates TLS = new HandshakeCertificates.Builder()
            .heldCertificate(CERTIFICATE)
            .addTrustedCertificate(CERTIFICATE.certificate())
            .build();

    /** RMI sends its socket factory to the client, which then has to find its own side. */
    private static final AtomicReference<SocketFactory> RMI_CLIENTS = new AtomicReference<>();

    private final Device serverDevice;
    private final Device clientDevice;
    private final Sdp server;
    private final Sdp client;

    ThirdPartyTest(String provider) throws IOException {
        DeviceOptions options = DeviceOptions.defaults().withProvider(provider);
        serverDevice = Device.at(HOST, options);
        clientDevice = Device.toward(new InetSocketAddress(HOST, 7), options);
        server = Sdp.on(serverDevice);
        client = Sdp.on(clientDevice);
    }

    @AfterEach
    void close() {
        client.close();
        server.close();
        clientDevice.close();
        serverDevice.close();
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    private void assertReceived(byte[] actual, byte[] expected) {
        assertThat(Arrays.mismatch(actual, expected)).as("the first difference").isEqualTo(-1);
        assertThat(clientDevice.counters().get("bytes_received")).isGreaterThanOrEqualTo(expected.length);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void jsseShakesHandsAndEchoes(String version) throws Exception {
        byte[] data = random(500_000);
        try (ServerSocket listener = server.serverSocketFactory().createServerSocket(0);
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<?> echo = threads.submit(() -> {
                try (Socket secure = TLS.sslSocketFactory().createSocket(listener.accept(), null, true)) {
                    secure.getOutputStream().write(secure.getInputStream().readNBytes(data.length));
                    return null;
                }
            });
            Socket plain = client.socketFactory().createSocket(HOST, listener.getLocalPort());
            try (SSLSocket secure = (SSLSocket)
                    TLS.sslSocketFactory().createSocket(plain, HOST.getHostAddress(), plain.getPort(), true)) {
                secure.setEnabledProtocols(new String[] {version});
                secure.getOutputStream().write(data);

                assertReceived(secure.getInputStream().readAllBytes(), data);
                assertThat(secure.getSession().getProtocol()).isEqualTo(version);
            }
            echo.get();
        }
    }

    public interface Echo extends Remote {
        byte[] echo(byte[] data) throws RemoteException;
    }

    private record RmiClients(String provider) implements RMIClientSocketFactory, Serializable {
        @Override
        public Socket createSocket(String ownNameOfServer, int port) throws IOException {
            return RMI_CLIENTS.get().createSocket(HOST, port);
        }
    }

    @Test
    void rmiLooksAnObjectUpAndCallsIt() throws Exception {
        RMI_CLIENTS.set(client.socketFactory());
        RmiClients clients = new RmiClients(clientDevice.info().provider());
        CompletableFuture<Integer> port = new CompletableFuture<>();
        RMIServerSocketFactory servers = wanted -> {
            ServerSocket listener = server.serverSocketFactory().createServerSocket(wanted);
            port.complete(listener.getLocalPort());
            return listener;
        };
        Echo echo = data -> data;
        Registry registry = LocateRegistry.createRegistry(0, clients, servers);
        try {
            registry.bind("echo", UnicastRemoteObject.exportObject(echo, 0, clients, servers));
            Echo stub = (Echo) LocateRegistry.getRegistry(HOST.getHostAddress(), port.get(), clients)
                    .lookup("echo");

            for (int length = 1; length <= 1 << 20; length *= 4) {
                assertReceived(stub.echo(random(length)), random(length));
            }
        } finally {
            UnicastRemoteObject.unexportObject(echo, true);
            UnicastRemoteObject.unexportObject(registry, true);
        }
    }

    @ParameterizedTest
    @CsvSource({"HTTP_1_1, 100000000", "HTTP_2, 5000000"})
    void okHttpFetchesFromMockWebServer(Protocol protocol, int length) throws IOException {
        byte[] data = random(length);
        OkHttpClient http = new OkHttpClient.Builder()
                .socketFactory(client.socketFactory())
                .sslSocketFactory(TLS.sslSocketFactory(), TLS.trustManager())
                .proxy(Proxy.NO_PROXY)
                .readTimeout(Duration.ofMinutes(1))
                .build();
        try (MockWebServer web = new MockWebServer()) {
            web.setServerSocketFactory(server.serverSocketFactory());
            if (protocol == Protocol.HTTP_2) {
                web.useHttps(TLS.sslSocketFactory());
            }
            web.enqueue(
                    new MockResponse.Builder().body(new Buffer().write(data)).build());
            web.start(InetAddress.getByAddress(HOST.getHostAddress(), HOST.getAddress()), 0);

            try (Response response = http.newCall(
                            new Request.Builder().url(web.url("/")).build())
                    .execute()) {
                assertThat(response.protocol()).isEqualTo(protocol);
                assertReceived(response.body().bytes(), data);
            }
        } finally {
            http.connectionPool().evictAll();
        }
    }
}
