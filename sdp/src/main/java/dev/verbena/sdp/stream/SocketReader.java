package dev.verbena.sdp.stream;

import dev.verbena.sdp.protocol.DataSink;
import dev.verbena.sdp.protocol.SdpProtocol;
import dev.verbena.verbs.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;

/** Reads from a socket. */
final class SocketReader extends StreamOperation {
    private final DataSink sink;
    private final SocketWaits.Wait forBytes = waitFor(this::take);

    SocketReader(SdpProtocol protocol, SocketPoller poller, Closeable socket) {
        super(protocol, poller, socket);
        sink = protocol.sink();
    }

    /** Returns the number of bytes read, or -1 at the end of the stream. */
    @Override
    int transfer(long timeout) throws IOException {
        boolean inTime;
        try {
            inTime = SocketWaits.await(forBytes, timeout, socket);
        } finally {
            if (userBuffer.isRegistered()) {
                leave();
            }
        }
        if (userBuffer.done() > 0 || userBuffer.remaining() == 0) {
            return userBuffer.done();
        }
        if (!inTime) {
            throw new SocketTimeoutException("Read timed out");
        }
        return -1;
    }

    private boolean take() throws SocketException {
        checkOpen();
        if (sink.isDiscarding() || userBuffer.remaining() == 0) {
            return true;
        }
        Failure failure = protocol.failure();
        sink.moveTo(userBuffer, failure == null);
        if (sink.isReadingDirectly()) {
            return false;
        }
        if (userBuffer.done() > 0 || sink.hasReceivedDisConn()) {
            return true;
        }
        if (failure != null) {
            throw SocketExceptions.reset(failure);
        }
        return false;
    }

    private void leave() {
        boolean inUse;
        try (var _ = poller.hold()) {
            inUse = isUserBufferInUse();
            if (!inUse) {
                sink.onReaderLeft();
                poller.advanceIfPolled();
            }
        }
        if (inUse) {
            reclaimUserBuffer();
            poller.run(sink::onReaderLeft);
        }
    }

    @Override
    boolean isUserBufferInUse() {
        return sink.isReadingDirectly();
    }

    int available() throws SocketException {
        try (var _ = poller.hold()) {
            checkOpen();
            poller.pollNow();
            // This call pauses background polling, so it must itself read what a zero-copy read left of a SrcAvail.
            poller.advance();
            return sink.isDiscarding() ? 0 : sink.available();
        }
    }
}
