package dev.verbena.sdp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.fuzzing.RawQueuePair;
import dev.verbena.fuzzing.WatchedMemory;
import dev.verbena.testkit.Fabric;
import dev.verbena.testkit.FabricOptions;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** SDP's Hello and HelloAck, and every message to a socket that reads and writes meanwhile. */
class SdpFuzzTest extends FuzzTarget {
    private static final SdpOptions SMALL =
            SdpOptions.defaults().withBufferBytes(16 << 10).withAdvertBytes(2048);
    private static final int DEADLINE_MILLIS = (int) RawQueuePair.DEADLINE.toMillis();
    private static final int MARGIN = 256;
    private static final int SINK_BYTES = 20 << 10;

    @Override
    protected void run(Input input) throws Exception {
        Transport transport = input.below(4) == 1 ? Transport.ROCE : Transport.IWARP;
        try (Fabric fabric = Fabric.open(FabricOptions.of(transport).withStrict(false));
                Sdp sdp = Sdp.on(fabric.server().device(), SMALL);
                ExecutorService writer = Executors.newSingleThreadExecutor();
                FuzzedSdpPeer peer = new FuzzedSdpPeer(fabric.client().device(), input, this::reach)) {
            fabric.expect(causesButBugs());
            try (SdpSocket socket = input.flip() ? call(sdp, peer, writer) : answer(sdp, peer)) {
                if (socket != null) {
                    new Program(socket, peer, writer, input).converse();
                }
            }
        }
    }

    private SdpSocket answer(Sdp sdp, FuzzedSdpPeer peer) throws Exception {
        try (SdpServerSocket listener = sdp.newServerSocket()) {
            listener.bind(new InetSocketAddress(sdp.address(), 0));
            listener.setSoTimeout(DEADLINE_MILLIS);
            return peer.call(new InetSocketAddress(sdp.address(), listener.getLocalPort())) ? listener.accept() : null;
        }
    }

    private SdpSocket call(Sdp sdp, FuzzedSdpPeer peer, ExecutorService thread) throws Exception {
        SdpSocket socket = sdp.newSocket();
        try (Listener listener = peer.listen()) {
            Future<?> accepted = thread.submit(() -> peer.accept(listener));
            try {
                socket.connect(listener.address(), DEADLINE_MILLIS);
                reach("connected");
            } catch (ConnectException e) {
                judge(e);
                socket.close();
            }
            accepted.get();
        }
        return socket.isClosed() ? null : socket;
    }

    private void judge(IOException thrown) {
        if (thrown.getCause() instanceof RdmaException failed) {
            reach(failed.failure());
            // A socket takes its own IllegalStateException for a sign that the device was closed.
            assertThat(failed.failure().cause() == Cause.CLOSED
                            && !failed.getMessage().contains("This side"))
                    .as("%s", failed)
                    .isFalse();
        }
    }

    @Override
    protected List<String> goals() {
        return List.of(
                "connected",
                "rejected",
                "read",
                "protocol-violation",
                "bad-remote-buffer",
                "sent 02",
                "sent 03",
                "sent 06",
                "sent fe",
                "sent ff");
    }

    private final class Program {
        private final SdpSocket socket;
        private final FuzzedSdpPeer peer;
        private final ExecutorService writer;
        private final Input input;
        private final ByteBuffer memory = ByteBuffer.allocateDirect(2 * (MARGIN + SINK_BYTES));
        private final WatchedMemory watched = new WatchedMemory(MemorySegment.ofBuffer(memory));
        private final ByteArrayOutputStream read = new ByteArrayOutputStream();
        private final List<Future<?>> writes = new ArrayList<>();

        Program(SdpSocket socket, FuzzedSdpPeer peer, ExecutorService writer, Input input) {
            this.socket = socket;
            this.peer = peer;
            this.writer = writer;
            this.input = input;
        }

        void converse() throws Exception {
            try {
                socket.channel().register(memory);
                socket.setSoTimeout(1);
                while (!peer.hasEnded() && input.nextMove()) {
                    move();
                }
            } catch (SocketException e) {
                judge(e);
            }
            peer.hangUp();
            if (!socket.isClosed()) {
                readToTheEnd();
            }
            for (Future<?> write : writes) {
                write.get(DEADLINE_MILLIS, TimeUnit.MILLISECONDS);
            }
            watched.check();
            peer.checkStream(read.toByteArray());
        }

        private void move() throws Exception {
            switch (input.below(8)) {
                case 0 -> {
                    if (!socket.isClosed()) {
                        poll(input.flip());
                    }
                }
                case 1 -> write(input.size(SINK_BYTES), input.flip());
                case 2 -> {
                    if (input.rarely()) {
                        socket.close();
                    } else if (input.rarely()) {
                        socket.shutdownOutput();
                    }
                }
                default -> peer.move();
            }
        }

        private void poll(boolean registered) throws IOException {
            try {
                read(registered ? memory.slice(MARGIN, SINK_BYTES) : ByteBuffer.allocate(1 + input.size(SINK_BYTES)));
            } catch (SocketTimeoutException e) {
                reach("nothing to read");
            }
        }

        private boolean read(ByteBuffer into) throws IOException {
            watched.open("read", MARGIN, into.isDirect() ? SINK_BYTES : 0);
            try {
                byte[] bytes = new byte[Math.max(0, socket.channel().read(into))];
                into.get(0, bytes);
                read.writeBytes(bytes);
                reach(bytes.length > 0 ? "read" : "end of stream");
                return bytes.length > 0;
            } finally {
                watched.shut("read");
            }
        }

        /** On another thread, since only the peer can end its wait. */
        private void write(int length, boolean registered) {
            writes.add(writer.submit(() -> {
                try {
                    socket.channel()
                            .write(
                                    registered
                                            ? memory.slice(2 * MARGIN + SINK_BYTES, length)
                                            : ByteBuffer.allocate(length));
                } catch (IOException e) {
                    judge(e);
                }
            }));
        }

        private void readToTheEnd() throws IOException {
            try {
                socket.setSoTimeout(DEADLINE_MILLIS);
                for (boolean more = true; more; ) {
                    more = read(ByteBuffer.allocate(SINK_BYTES));
                }
            } catch (SocketException e) {
                judge(e);
            }
        }
    }
}
