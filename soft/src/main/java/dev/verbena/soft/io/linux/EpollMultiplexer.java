package dev.verbena.soft.io.linux;

import dev.verbena.soft.loop.Multiplexer;
import dev.verbena.soft.loop.ThreadedGroup;
import dev.verbena.soft.net.DatagramPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Serves a group's UDP ports, of which a RoCE device has one. Reading a port costs no more than asking whether it is
 * readable, so a poll reads every port, and epoll is only for blocking.
 *
 * <p>A group that does not poll serves only what epoll names, and sleeps as soon as that is done.
 */
final class EpollMultiplexer implements Multiplexer {
    /**
     * The reads with work, and no blocking between them, after which a port leaves epoll. A socket that epoll watches
     * costs its senders a lock for each message.
     */
    private static final int POLLED_STREAK = 256;

    private final Epoll epoll = new Epoll();
    private final ThreadedGroup group;
    private final List<PortWatch> watches = new ArrayList<>();
    private final boolean polls;
    private boolean active;

    /** Makes the group that it serves. */
    EpollMultiplexer(int index, boolean polls) throws IOException {
        this.polls = polls;
        group = new ThreadedGroup(index, this);
    }

    ThreadedGroup group() {
        return group;
    }

    DatagramPort.Watch watch(int descriptor, Runnable handler) throws IOException {
        epoll.add(descriptor);
        watches.add(new PortWatch(descriptor, handler));
        return watches.getLast();
    }

    @Override
    public void serveNow(long now) {
        serveSelected();
    }

    @Override
    public void endPolling() {
        for (int index = 0; index < watches.size(); index++) {
            watches.get(index).endPolling();
        }
    }

    @Override
    public void select(long timeout) {
        try {
            epoll.await(timeout);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void serveSelected() {
        for (int index = 0; index < watches.size(); index++) {
            PortWatch watch = watches.get(index);
            if (polls || epoll.wasReady(watch.descriptor)) {
                watch.handler.run();
            }
        }
    }

    @Override
    public boolean takeActivity() {
        boolean was = active;
        active = false;
        return was;
    }

    @Override
    public void wakeUp() {
        epoll.wakeUp();
    }

    /** A port leaves epoll when its watch closes, so nothing is held. */
    @Override
    public void releaseClosed() {}

    @Override
    public void close() {
        watches.clear();
        epoll.close();
    }

    private final class PortWatch implements DatagramPort.Watch {
        private final int descriptor;
        private final Runnable handler;
        private int streak;

        PortWatch(int descriptor, Runnable handler) {
            this.descriptor = descriptor;
            this.handler = handler;
        }

        @Override
        public void wake() {
            epoll.wakeUp();
        }

        @Override
        public void noteWork() {
            active = polls;
            if (polls && streak < POLLED_STREAK && ++streak == POLLED_STREAK) {
                epoll.remove(descriptor);
            }
        }

        void endPolling() {
            if (streak == POLLED_STREAK) {
                try {
                    epoll.add(descriptor);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            streak = 0;
        }

        @Override
        public void close() {
            if (watches.remove(this) && streak < POLLED_STREAK) {
                epoll.remove(descriptor);
            }
        }
    }
}
