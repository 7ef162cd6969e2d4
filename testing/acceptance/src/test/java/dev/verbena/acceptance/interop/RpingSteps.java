package dev.verbena.acceptance.interop;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.nio.ByteBuffer;

/** The steps of rping's protocol, one at a time, so that a test can get one of them wrong. */
final class RpingSteps {
    static final int SIZE = 64;

    private RpingSteps() {}

    /** Sends a buffer's description, and waits until the server has read or written it. */
    static void offer(Connection connection, RemoteRegion buffer) throws RdmaException, InterruptedException {
        connection.send(ByteBuffer.allocate(16)
                .putLong(buffer.address())
                .putInt(buffer.key())
                .putInt((int) buffer.length())
                .array());
        connection.receive();
    }

    /** Waits for a client's description of its next buffer. */
    static RemoteRegion takeOffer(Connection connection) throws RdmaException, InterruptedException {
        ByteBuffer offer = ByteBuffer.wrap(connection.receive());
        return new RemoteRegion(offer.getLong(), offer.getInt(), offer.getInt());
    }

    /** A buffer of text that the server may read. */
    static MemoryRegion source(Connection connection, String text) throws RdmaException {
        MemoryRegion source = connection.domain().allocate(SIZE, Access.REMOTE_READ);
        source.memory().setString(0, text, US_ASCII);
        return source;
    }
}
