package dev.verbena.soft.io.shm;

import dev.verbena.soft.io.nio.ChannelSelector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.spi.SelectorProvider;
import java.util.Arrays;

/**
 * Finds a group's streams that have work. A stream with recent traffic is polled: its ring is looked at directly, and
 * its peer makes no system call. An idle one is armed instead: its peer rings a doorbell on the socket, which the
 * selector watches. So a poll costs the same for any number of idle streams.
 */
final class ShmSelector extends ChannelSelector {
    /** A polled stream is armed after this many selections with no work, which take a millisecond or more. */
    private static final int IDLE_SELECTIONS = 25;

    // The group's streams share these, under its lock.
    final ByteBuffer notificationsIn = ByteBuffer.allocateDirect(16);
    final ByteBuffer notificationOut = ByteBuffer.allocateDirect(1);

    private ShmStream[] polled = new ShmStream[4];
    private int polledCount;
    private long lastSelect;
    private boolean active;

    /** Whether a stream turned out to have work as it was being armed, so that the selector must not block. */
    private boolean hasWork;

    ShmSelector(SelectorProvider provider, int index) throws IOException {
        super(provider, index);
        group().tuneForMemory();
    }

    /** Adds a stream that is not in the list. */
    void startPolling(ShmStream stream) {
        if (polledCount == polled.length) {
            polled = Arrays.copyOf(polled, 2 * polledCount);
        }
        polled[polledCount++] = stream;
        group().selectionChanged();
    }

    @SuppressWarnings("ReferenceEquality")
    void stopPolling(ShmStream stream) {
        for (int index = polledCount - 1; index >= 0; index--) {
            if (polled[index] == stream) {
                removeAt(index);
            }
        }
    }

    private void removeAt(int index) {
        polled[index] = polled[--polledCount];
        Arrays.fill(polled, polledCount, polledCount + 1, null);
    }

    @Override
    public void serveNow(long now) {
        if (polledCount == 0 || now - lastSelect >= SELECT_NANOS) {
            lastSelect = now;
            armIdle(IDLE_SELECTIONS);
            select(0);
            super.serveSelected();
        }
        servePolled();
    }

    @Override
    public void serveSelected() {
        super.serveSelected();
        servePolled();
    }

    /** A handler may close streams, which moves others in the list. One that is missed is served by the next poll. */
    private void servePolled() {
        for (int index = 0; index < polledCount; index++) {
            active |= polled[index].poll();
        }
    }

    @Override
    public void endPolling() {
        armIdle(0);
        hasWork = polledCount > 0;
    }

    private void armIdle(int selections) {
        for (int index = polledCount - 1; index >= 0; index--) {
            if (polled[index].armIfIdleFor(selections)) {
                removeAt(index);
            }
        }
    }

    @Override
    public void select(long timeout) {
        super.select(hasWork ? 0 : timeout);
    }

    @Override
    public boolean takeActivity() {
        boolean was = active;
        active = false;
        return was;
    }
}
