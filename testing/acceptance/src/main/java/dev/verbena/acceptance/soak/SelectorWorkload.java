package dev.verbena.acceptance.soak;

import dev.verbena.nio.SdpSelectorProvider;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Has several streams echoed at once, on socket channels that one selector drives. It selects with no timeout, so a lost
 * wake-up shows as a hang.
 */
record SelectorWorkload(SdpSelectorProvider channels, String provider, InetAddress peer) implements SoakWorkload {
    private static final int MAX_STREAMS = 4;

    @Override
    public void run(SplittableRandom random) throws IOException, SoakFailure {
        List<SocketChannel> opened = new ArrayList<>();
        try (Selector selector = channels.openSelector()) {
            for (int count = random.nextInt(MAX_STREAMS); count >= 0; count--) {
                // The first stream always runs to its end, so that each visit checks a whole one.
                boolean abandoned = !opened.isEmpty() && random.nextInt(4) == 0;
                opened.add(channels.openSocketChannel());
                new EchoedStream(opened.getLast(), random.split(), abandoned).connect(selector);
            }
            while (opened.stream().anyMatch(SocketChannel::isOpen)) {
                selector.select();
                for (SelectionKey key : selector.selectedKeys()) {
                    ((EchoedStream) key.attachment()).serve(key);
                }
                selector.selectedKeys().clear();
            }
        } finally {
            for (SocketChannel channel : opened) {
                channel.close();
            }
        }
    }

    private final class EchoedStream {
        private final SocketChannel channel;
        private final SplittableRandom random;
        private final byte[] data;
        private final ByteBuffer back;

        /** The channel is closed, with data in flight, once this many bytes are back. */
        private final int abandonAt;

        private int sent;

        EchoedStream(SocketChannel channel, SplittableRandom random, boolean abandoned) {
            this.channel = channel;
            this.random = random;
            data = SoakWorkload.anyBytes(random, SoakWorkload.anySize(random, 4 << 20));
            // The extra byte shows an echo that is too long.
            back = ByteBuffer.allocate(data.length + 1);
            abandonAt = abandoned ? random.nextInt(data.length) : Integer.MAX_VALUE;
        }

        void connect(Selector selector) throws IOException {
            SelectionKey key = channel.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT, this);
            if (channel.connect(new InetSocketAddress(peer, SelectorServer.portOf(provider)))) {
                onConnected(key);
            }
        }

        void serve(SelectionKey key) throws IOException, SoakFailure {
            if (channel.isConnectionPending()) {
                if (channel.finishConnect()) {
                    onConnected(key);
                }
                return;
            }
            if (key.isWritable()) {
                write(key);
            }
            if (key.isReadable()) {
                read();
            }
        }

        private void onConnected(SelectionKey key) throws IOException {
            String carrier = channel.getOption(SdpSelectorProvider.PROVIDER);
            if (!carrier.equals(provider)) {
                // Only a kill excuses this: the next peer may have come up between the two attempts.
                throw new IOException("The connection is on " + carrier + ", and not on " + provider);
            }
            key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
        }

        private void write(SelectionKey key) throws IOException {
            int bytes = Math.min(data.length - sent, SoakWorkload.anySize(random, 1 << 20));
            sent += channel.write(ByteBuffer.wrap(data, sent, bytes));
            if (sent == data.length) {
                channel.shutdownOutput();
                key.interestOps(SelectionKey.OP_READ);
            }
        }

        /** An early end of stream is as wrong as a wrong byte. */
        private void read() throws IOException, SoakFailure {
            back.limit(Math.min(back.capacity(), back.position() + SoakWorkload.anySize(random, 1 << 20)));
            if (channel.read(back) < 0 || back.position() > data.length) {
                checkAndClose(data.length);
            } else if (back.position() >= abandonAt) {
                checkAndClose(back.position());
            }
        }

        private void checkAndClose(int expectedBytes) throws IOException, SoakFailure {
            SoakFailure.checkEqual(
                    "A channel's stream",
                    MemorySegment.ofArray(data).asSlice(0, expectedBytes),
                    MemorySegment.ofBuffer(back.flip()));
            channel.close();
        }
    }
}
