package dev.verbena.cli.ping;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** The rping client: it has the server Read a text and Write it back. Closing the device frees its resources. */
public final class PingClient {
    private static final int FIRST_LETTER = 'A';
    private static final int LETTERS = 'z' - 'A' + 1;

    private final RpingConnection connection;
    private final MemoryRegion source;
    private final MemoryRegion sink;
    private final Duration timeout;
    private final boolean checksPeer;

    public PingClient(Device device, int bytes, Duration timeout) throws RdmaException {
        this.timeout = timeout;
        checksPeer = device.info().provider().equals("roce");
        connection = new RpingConnection(device, timeout);
        source = connection.domain().allocate(bytes, Access.REMOTE_READ);
        sink = connection.domain().allocate(bytes, Access.REMOTE_WRITE);
    }

    public void connect(InetSocketAddress server) throws RdmaException, InterruptedException {
        connection.queuePair().connect(server, new byte[0], timeout);
    }

    /** Runs a round and checks its data. Returns how long it took, in nanoseconds. */
    public long round(long round) throws IOException, InterruptedException {
        writeText(round);
        // The text never contains this value, so any byte that the server fails to write is detected.
        sink.memory().fill((byte) -1);

        long start = System.nanoTime();
        try {
            offer(source);
            offer(sink);
        } catch (RdmaException e) {
            throw withAdvice(e, round);
        }
        long nanos = System.nanoTime() - start;

        long wrong = source.memory().mismatch(sink.memory());
        if (wrong >= 0) {
            throw new IOException(String.format(
                    "Round %d came back with wrong data: byte %d of %d is 0x%02x, but 0x%02x was sent",
                    round,
                    wrong,
                    source.length(),
                    sink.memory().get(ValueLayout.JAVA_BYTE, wrong),
                    source.memory().get(ValueLayout.JAVA_BYTE, wrong)));
        }
        return nanos;
    }

    private void offer(MemoryRegion buffer) throws RdmaException, InterruptedException {
        connection.advertise(buffer.remote());
        if (checksPeer) {
            connection.checkPeerIfSilent();
        }
        var _ = connection.receive();
    }

    /** rping has no way to say why it hangs up, and the usual reason is the size. */
    private RdmaException withAdvice(RdmaException e, long round) {
        return round == 0 && e.failure().cause() == Cause.DISCONNECTED
                ? e.failure()
                        .withAdvice("Check the server's log, and that its size (--size, or rping's -S) is at least "
                                + source.length() + ".")
                        .toException()
                : e;
    }

    /** The server writes back only as far as the first NUL, so the text has just one, at its end. */
    private void writeText(long round) {
        MemorySegment text = source.memory();
        byte[] title = ("rdma-ping-" + round + ": ").getBytes(StandardCharsets.US_ASCII);
        for (int i = 0; i < text.byteSize() - 1; i++) {
            byte letter = i < title.length ? title[i] : (byte) (FIRST_LETTER + (round + i - title.length) % LETTERS);
            text.set(ValueLayout.JAVA_BYTE, i, letter);
        }
    }
}
