package dev.verbena.sdp.stream;

import dev.verbena.verbs.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;

/** Reads from a socket. */
final class Reading extends Half {
    private final Inbox inbox;
    private final Blocking.Wait forBytes = waitFor(this::take);

    Reading(Conversation conversation, Pump pump, Closeable socket) {
        super(conversation, pump, socket);
        inbox = conversation.inbox;
    }

    /** Returns the number of bytes read, or -1 at the end of the stream. */
    @Override
    int transfer(long timeout) throws IOException {
        boolean inTime;
        try {
            inTime = Blocking.await(forBytes, timeout, socket);
        } finally {
            if (span.isRegistered()) {
                leave();
            }
        }
        if (span.done() > 0 || span.remaining() == 0) {
            return span.done();
        }
        if (!inTime) {
            throw new SocketTimeoutException("Read timed out");
        }
        return -1;
    }

    private boolean take() throws SocketException {
        checkOpen();
        if (inbox.isDiscarding() || span.remaining() == 0) {
            return true;
        }
        Failure failure = conversation.failure();
        inbox.moveTo(span, failure == null);
        if (inbox.isFetchingToSink()) {
            return false;
        }
        if (span.done() > 0 || inbox.isFinished()) {
            return true;
        }
        if (failure != null) {
            throw Errors.reset(failure);
        }
        return false;
    }

    private void leave() {
        boolean inUse;
        try (var _ = pump.hold()) {
            inUse = isSpanInUse();
            if (!inUse) {
                inbox.onReaderLeft();
                pump.advanceIfPolled();
            }
        }
        if (inUse) {
            reclaimSpan();
            pump.run(inbox::onReaderLeft);
        }
    }

    @Override
    boolean isSpanInUse() {
        return inbox.isFetchingToSink();
    }

    int available() throws SocketException {
        try (var _ = pump.hold()) {
            checkOpen();
            pump.pollNow();
            // Asking counts as polling, so nobody else would fetch what a registered read left of an advert.
            pump.advance();
            return inbox.isDiscarding() ? 0 : inbox.available();
        }
    }
}
