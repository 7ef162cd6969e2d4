package dev.verbena.testkit.inject;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.ConnectionRequestHandle;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.support.Addresses;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A listener that can reject a connection request before the program sees it, and whose accepts can fail. */
final class InjectingListener implements ListenerHandle {
    private static final byte[] NO_DATA = {};

    private final ListenerHandle real;
    private final FaultSchedule schedule;
    private final Consumer<InjectingListener> onClosed;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Failure failure;

    InjectingListener(ListenerHandle real, FaultSchedule schedule, Consumer<InjectingListener> onClosed) {
        this.real = real;
        this.schedule = schedule;
        this.onClosed = onClosed;
    }

    /** Ends every wait for a connection request with the failure. */
    void fail(Failure reason) {
        failure = reason;
        close();
    }

    @Override
    public InetSocketAddress address() {
        return real.address();
    }

    @Override
    public @Nullable ConnectionRequestHandle take(long timeout) throws RdmaException, InterruptedException {
        try {
            return takeUnrejected(timeout);
        } catch (RdmaException e) {
            Failure reason = failure;
            throw reason == null ? e : reason.toException();
        }
    }

    private @Nullable ConnectionRequestHandle takeUnrejected(long timeout) throws RdmaException, InterruptedException {
        long deadline = System.nanoTime() + timeout;
        ConnectionRequestHandle request = real.take(timeout);
        while (request != null && schedule.nextStepFails(SetupStep.TAKE_REQUEST)) {
            request.reject(NO_DATA);
            request = real.take(Math.max(0, deadline - System.nanoTime()));
        }
        return request == null ? null : new Request(request, schedule);
    }

    @Override
    public boolean arm(Runnable waker) {
        return real.arm(waker);
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            real.close();
            onClosed.accept(this);
        }
    }

    private record Request(ConnectionRequestHandle real, FaultSchedule schedule) implements ConnectionRequestHandle {
        @Override
        public ConnectionParameters peer() {
            return real.peer();
        }

        @Override
        public void accept(QueuePairHandle queuePair, byte[] privateData) throws RdmaException {
            if (schedule.nextStepFails(SetupStep.ACCEPT)) {
                Failure failure = SetupStep.ACCEPT.failure(Addresses.format(peer().address()));
                queuePair.disconnect(failure);
                real.reject(NO_DATA);
                throw failure.toException();
            }
            real.accept(((InjectingQueuePair) queuePair).real(), privateData);
        }

        @Override
        public void reject(byte[] privateData) {
            real.reject(privateData);
        }
    }
}
