package dev.verbena.soft.io.shm;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Path;

/** A client that takes each step of the set-up by itself, and can write anything to its socket and its mapping. */
final class RawShmPeer implements AutoCloseable, RingWriter.Backing {
    private static final int SEND_HEADER_BYTES = 18;

    final PortSpace space = PortSpace.open(SelectorProvider.provider(), Path.of("/dev/shm"));
    final ShmHello hello;
    final Path fileName;
    final ByteBuffer mapping;
    final Ring outbound;
    final Ring inbound;
    private final Path listener;
    private final RingFile file;
    private final RingWriter writer;
    private final SocketChannel socket;
    private int sequence = 1;

    /** Connects and makes the ring file, but says nothing yet. */
    RawShmPeer(InetSocketAddress server) throws IOException {
        this(server, 7174);
    }

    RawShmPeer(InetSocketAddress server, int proposedPort) throws IOException {
        listener = space.listenersFor(server).getFirst();
        hello = new ShmHello(
                space.namespace(),
                PortSpace.randomId(),
                new InetSocketAddress(server.getAddress(), proposedPort),
                server);
        socket = SocketChannel.open(UnixDomainSocketAddress.of(listener));
        fileName = PortSpace.ringFile(listener, hello.ringId());
        file = RingFile.create(space, fileName, Ring.MAPPING_BYTES, Ring.MAPPING_BYTES);
        mapping = file.bytes;
        outbound = new Ring(mapping, 0);
        inbound = new Ring(mapping, 1);
        writer = new RingWriter(outbound, this, () -> say(PeerNotification.DOORBELL.code()));
    }

    @Override
    public boolean requestExtension() {
        return false;
    }

    @Override
    public boolean allocate(int offset, int length) {
        return false;
    }

    /** Direction 0 is the one that this peer writes. */
    Path extensionName(int direction) {
        return PortSpace.extensionFile(listener, hello.ringId(), direction);
    }

    /** Waits for the server's next notification that is not a doorbell. */
    PeerNotification nextNotification() throws IOException {
        ByteBuffer code = ByteBuffer.allocate(1);
        do {
            if (socket.read(code.clear()) < 0) {
                throw new EOFException("The server hung up");
            }
        } while (PeerNotification.of(code.get(0)) == PeerNotification.DOORBELL);
        return PeerNotification.of(code.get(0));
    }

    /** The hello, and the byte that says that the ring file is ready. */
    static byte[] greeting(ShmHello hello) {
        return ByteBuffer.allocate(ShmHello.BYTES + 1).put(hello.encode()).array();
    }

    void say(byte... bytes) {
        try {
            socket.write(ByteBuffer.wrap(bytes));
        } catch (IOException e) {
            // The server has hung up, which the tests see at its end.
        }
    }

    /** Revision 1, with no CRC or private data. */
    void sendMpaRequest() throws IOException {
        write(ByteBuffer.allocate(20).put("MPA ID Req Frame".getBytes(US_ASCII)).putInt(0x0001_0000));
    }

    /** An RDMAP Send of so many zeros, in one frame. */
    void send(int length) throws IOException {
        write(ByteBuffer.allocate((Short.BYTES + SEND_HEADER_BYTES + length + 3 & ~3) + Integer.BYTES)
                .putChar((char) (SEND_HEADER_BYTES + length))
                .putChar((char) 0x4143)
                .putLong(0)
                .putInt(sequence++));
    }

    private void write(ByteBuffer whole) throws IOException {
        writer.write(new ByteBuffer[] {whole.clear()}, 1);
    }

    /** Ends its half of the socket, as a process that dies would, and waits until the server has closed the other. */
    void hangUp() {
        try {
            socket.shutdownOutput();
            ByteBuffer ignored = ByteBuffer.allocate(64);
            while (socket.read(ignored) >= 0) {
                ignored.clear();
            }
        } catch (IOException e) {
            // The server closed its socket with bytes unread.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
        file.close();
        PortSpace.remove(fileName);
    }
}
