package dev.verbena.verbs;

import dev.verbena.verbs.progress.CompletionWaiter;
import dev.verbena.verbs.progress.ExternalEventSource;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.Timeouts;
import java.time.Duration;

/**
 * A queue of work completions, which any number of queue pairs may share. C name: {@code ibv_cq}.
 *
 * <p>Any thread may poll or wait, each with a cursor of its own, and each completion goes to one of them. A queue that
 * gets more completions than its capacity overruns. The device then raises {@code CQ_ERR}, and the queue pairs that use
 * it fail. The completions that it holds can still be polled, and after that polling throws with
 * {@link Cause#QUEUE_OVERRUN}.
 */
public final class CompletionQueue implements AutoCloseable {
    static {
        CompletionWaiter.install(new CompletionWaiter.Access() {
            @Override
            public CompletionWaiter waiterOf(CompletionQueue queue) {
                return queue.waiter;
            }

            @Override
            public CompletionList rewind(Completions cursor) {
                return cursor.rewind();
            }

            @Override
            public CompletionChannel openChannel(ExternalEventSource source) {
                return new CompletionChannel(source, true);
            }
        });
    }

    final CompletionQueueHandle handle;
    final CompletionWaiter waiter;
    final Lifetime lifetime;
    private final Device device;
    private final int group;

    CompletionQueue(Device device, int capacity, int group) throws RdmaException {
        this.device = device;
        this.group = group;
        handle = device.handle.createCompletionQueue(this, capacity, group);
        waiter = new CompletionWaiter(handle, device.handle.progress(group));
        lifetime = new Lifetime(Lifetime.Kind.COMPLETION_QUEUE, this::release, device.lifetime);
    }

    public Device device() {
        return device;
    }

    /** The progress group that the queue belongs to. */
    public int group() {
        return group;
    }

    /** At least what was asked for: an adapter may round it up. */
    public int capacity() {
        return handle.capacity();
    }

    /**
     * Moves completions into the cursor, in place of what it held, and returns their number. Never waits. In a software
     * provider, the polling thread does the network I/O. C name: {@code ibv_poll_cq}.
     */
    public int poll(Completions into) throws RdmaException {
        CompletionList list = into.rewind();
        handle.poll(list);
        return list.size();
    }

    /**
     * As {@link #poll}, but waits for a completion, and returns 0 only when the time is up. It may spin for some
     * microseconds before it parks. To wait on several queues, use a {@link CompletionChannel}.
     * C names: {@code ibv_req_notify_cq} and {@code ibv_get_cq_event}.
     */
    public int await(Completions into, Duration timeout) throws RdmaException, InterruptedException {
        CompletionList list = into.rewind();
        waiter.await(list, Timeouts.nanos(timeout));
        return list.size();
    }

    /**
     * As {@link #await}, but once it has found the queue empty, only a failure or the receipt of a
     * {@linkplain SendBatch#solicited solicited} message ends the wait early. It then takes whatever the queue holds.
     */
    public int awaitSolicited(Completions into, Duration timeout) throws RdmaException, InterruptedException {
        CompletionList list = into.rewind();
        waiter.awaitSolicited(list, Timeouts.nanos(timeout));
        return list.size();
    }

    /**
     * Changes the capacity, even while the queue is in use, and keeps what it holds. C name: {@code ibv_resize_cq}.
     *
     * @throws IllegalArgumentException if the queue holds more than that now
     * @see Capability#COMPLETION_QUEUE_RESIZE
     */
    public void resize(int capacity) throws RdmaException {
        device.info().require(Capability.COMPLETION_QUEUE_RESIZE);
        Checks.between("capacity", capacity, 1, device.info().limit(Limit.COMPLETIONS));
        lifetime.checkOpen();
        handle.resize(capacity);
    }

    /** Closes the queue pairs that use the queue, and ends every wait on it. */
    @Override
    public void close() {
        lifetime.close();
    }

    private void release() {
        handle.close();
        waiter.notifier().run();
        device.events.removeEventsOf(this);
    }
}
