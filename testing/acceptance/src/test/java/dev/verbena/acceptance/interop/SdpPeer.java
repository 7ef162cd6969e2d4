package dev.verbena.acceptance.interop;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.sdp.Sdp;
import dev.verbena.sdp.SdpOptions;
import dev.verbena.sdp.SdpServerSocket;
import dev.verbena.sdp.SdpSocket;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/** Both ends of {@link SdpInteropTest}'s conversation. As {@code HOST PORT}, it runs in the guest, on the kernel's device. */
public final class SdpPeer {
    /** The guest is slow enough for probes to cross the data. */
    static final SdpOptions OPTIONS = SdpOptions.defaults().withProbeInterval(Duration.ofMillis(20));

    private static final String GREETING = "220 the server speaks first\n";
    private static final int[] WRITE_BYTES = {1, 1000, 30_000, 300_000};
    private static final int REGISTERED_BYTES = 200_000;
    private static final int TIMEOUT_MILLIS = 120_000;

    private static final int TOTAL_BYTES = IntStream.of(WRITE_BYTES).sum() + REGISTERED_BYTES;

    private SdpPeer() {}

    /** Serves one caller, calls it back on the same port, and then calls itself. */
    public static void main(String[] args) throws Exception {
        InetSocketAddress own = new InetSocketAddress(args[0], Integer.parseInt(args[1]));
        try (Device device =
                        Device.at(own.getAddress(), DeviceOptions.defaults().withProvider("ibverbs"));
                Sdp sdp = Sdp.on(device, OPTIONS);
                SdpServerSocket listener = listen(sdp, own.getPort())) {
            call(sdp, new InetSocketAddress(serve(listener), own.getPort()));
            talkTo(listener, sdp);
        }
    }

    static void talkTo(SdpServerSocket listener, Sdp caller) throws Exception {
        FutureTask<InetAddress> served = new FutureTask<>(() -> serve(listener));
        Thread.ofPlatform().daemon().start(served);
        call(caller, (InetSocketAddress) listener.getLocalSocketAddress());
        served.get();
    }

    static SdpServerSocket listen(Sdp sdp, int port) throws IOException {
        SdpServerSocket listener = sdp.newServerSocket();
        listener.bind(new InetSocketAddress(port));
        listener.setSoTimeout(TIMEOUT_MILLIS);
        return listener;
    }

    /** Returns the caller's address. */
    static InetAddress serve(SdpServerSocket listener) throws IOException {
        try (SdpSocket socket = listener.accept()) {
            socket.getOutputStream().write(GREETING.getBytes(US_ASCII));
            talk(socket);
            return socket.getInetAddress();
        }
    }

    static void call(Sdp sdp, InetSocketAddress server) throws IOException {
        try (SdpSocket socket = sdp.newSocket()) {
            socket.connect(server, TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.setKeepAlive(true);
            assertThat(new String(socket.getInputStream().readNBytes(GREETING.length()), US_ASCII))
                    .isEqualTo(GREETING);
            talk(socket);
        }
    }

    /** Both ends write everything first: from registered memory, as Data, and through the send buffer. */
    private static void talk(SdpSocket socket) throws IOException {
        byte[] data = new byte[TOTAL_BYTES];
        new SplittableRandom(6).nextBytes(data);
        ByteBuffer buffer = ByteBuffer.allocateDirect(TOTAL_BYTES + 1).put(0, data);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.channel().register(buffer);

        int at = socket.channel().write(buffer.slice(0, REGISTERED_BYTES));
        for (int length : WRITE_BYTES) {
            socket.getOutputStream().write(data, at, length);
            at += length;
        }
        socket.shutdownOutput();

        buffer.put(0, new byte[TOTAL_BYTES]);
        while (socket.channel().read(buffer) >= 0) {
            assertThat(buffer.hasRemaining()).isTrue();
        }
        assertThat(buffer.flip().mismatch(ByteBuffer.wrap(data))).isEqualTo(-1);
        socket.finishOutput();
    }
}
