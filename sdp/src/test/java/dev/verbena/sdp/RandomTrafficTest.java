package dev.verbena.sdp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Writes and reads of random sizes, both ways at once. On SDP they mix streams, plain and registered buffers. */
class RandomTrafficTest {
    private static final int TOTAL_BYTES = 3 << 20;
    private static final byte[] DATA = SocketBytes.random(TOTAL_BYTES);

    @Property(tries = 30, seed = "6", shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void everyByteArrivesInOrder(
            @ForAll SocketTransport network,
            @ForAll long seed,
            @ForAll @IntRange(min = 12, max = 20) int bufferBits,
            @ForAll @IntRange(min = 10, max = 17) int advertBits)
            throws Exception {
        SdpOptions options =
                SdpOptions.defaults().withBufferBytes((1 << bufferBits) + 13).withAdvertBytes(1 << advertBits);
        try (SocketHosts hosts = new SocketHosts(network, options)) {
            SocketHosts.Pair pair = hosts.connect();
            SplittableRandom random = new SplittableRandom(seed);
            List<BackgroundTask<Boolean>> tasks = new ArrayList<>();
            for (Socket socket : List.of(pair.client(), pair.server())) {
                tasks.add(new Mover(socket, random.split()).start(Mover::writeAll));
                tasks.add(new Mover(socket, random.split()).start(Mover::readAll));
            }
            for (BackgroundTask<Boolean> task : tasks) {
                assertThat(task.get()).isTrue();
            }
        }
    }

    private interface Job {
        boolean run(Mover mover) throws IOException;
    }

    private static final class Mover {
        private final Socket socket;
        private final SplittableRandom random;
        private final int sizeBits;
        private final byte[] array = new byte[1 << 20];
        private final ByteBuffer registered = ByteBuffer.allocateDirect(array.length);

        Mover(Socket socket, SplittableRandom random) throws IOException {
            this.socket = socket;
            this.random = random;
            sizeBits = random.nextInt(14, 21);
            if (socket instanceof SdpSocket sdp) {
                sdp.channel().register(registered);
            }
        }

        BackgroundTask<Boolean> start(Job job) {
            return new BackgroundTask<>(
                    random.nextBoolean()
                            ? Thread.ofVirtual()
                            : Thread.ofPlatform().daemon(),
                    () -> job.run(this));
        }

        private int nextSize() {
            return random.nextInt(1 << random.nextInt(sizeBits + 1)) + 1;
        }

        private ByteBuffer nextBuffer(int size) {
            return random.nextBoolean()
                    ? registered.slice(random.nextInt(array.length - size + 1), size)
                    : ByteBuffer.wrap(array, 0, size).slice();
        }

        boolean writeAll() throws IOException {
            for (int at = 0; at < TOTAL_BYTES; ) {
                int size = Math.min(nextSize(), TOTAL_BYTES - at);
                if (socket instanceof SdpSocket sdp && random.nextBoolean()) {
                    ByteBuffer buffer = nextBuffer(size).put(0, DATA, at, size);
                    assertThat(sdp.channel().write(buffer)).isEqualTo(size);
                } else {
                    socket.getOutputStream().write(DATA, at, size);
                }
                at += size;
            }
            socket.shutdownOutput();
            return true;
        }

        boolean readAll() throws IOException {
            int at = 0;
            for (int count = read(); count >= 0; count = read()) {
                assertThat(count).isPositive();
                assertThat(Arrays.mismatch(array, 0, count, DATA, at, at + count))
                        .as("a difference after byte %d", at)
                        .isEqualTo(-1);
                at += count;
            }
            return at == TOTAL_BYTES;
        }

        private int read() throws IOException {
            if (!(socket instanceof SdpSocket sdp) || random.nextBoolean()) {
                return socket.getInputStream().read(array, 0, nextSize());
            }
            ByteBuffer buffer = nextBuffer(nextSize());
            int count = sdp.channel().read(buffer);
            buffer.get(0, array, 0, buffer.position());
            return count;
        }
    }
}
