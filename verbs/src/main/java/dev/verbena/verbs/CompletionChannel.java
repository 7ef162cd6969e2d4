package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.progress.CompletionWaiter;
import dev.verbena.verbs.progress.Notifier;
import dev.verbena.verbs.progress.SpinPolicy;
import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.sync.ProgressLock;
import dev.verbena.verbs.sync.WaitSet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Lets one thread wait on many completion queues, listeners and connects at once, as a selector does for sockets. They
 * may belong to any devices and providers. C names: {@code ibv_comp_channel} and {@code rdma_event_channel}.
 *
 * {@snippet :
 * try (var channel = CompletionChannel.open()) {
 *     channel.register(listener, () -> acceptOne(listener));
 *     channel.register(queue, () -> drain(queue));
 *     while (running) {
 *         channel.await(Duration.ofSeconds(1));
 *     }
 * }
 * }
 *
 * <p>Each resource is registered with an action, which {@link #poll} and {@link #await} run on the calling thread while
 * the resource is ready. Readiness is level-triggered: an action that leaves something behind runs again at the next
 * call. It may also find nothing, if another thread was quicker. In a software provider the waiting thread does the
 * network's work, and a call costs the same for any number of idle resources.
 *
 * <p>One thread at a time may poll or wait. Every other method is safe from any thread, and from within an action.
 */
public final class CompletionChannel implements AutoCloseable {
    /** What an action does when its resource is ready. An exception ends the call that ran it, and loses nothing. */
    @FunctionalInterface
    public interface Action {
        void run() throws RdmaException, InterruptedException;
    }

    /** One resource's place in a channel. Closing the resource or the channel closes it too. */
    public final class Registration implements AutoCloseable {
        private final Lifetime resource;
        private final Notifier notifier;
        private final ProgressHandle progress;

        /** Asks for the notifier to run when the resource turns ready, and returns false if it is ready now. */
        private final BooleanSupplier arm;

        private final Action action;
        private final Runnable onNotified = this::onNotified;
        private volatile boolean active;
        private boolean queued;

        private Registration(
                Lifetime resource, Notifier notifier, ProgressHandle progress, BooleanSupplier arm, Action action) {
            this.resource = resource;
            this.notifier = notifier;
            this.progress = progress;
            this.arm = arm;
            this.action = requireNonNull(action, "action");
        }

        /** Keeps the action from being started until {@link #resume}, as when the program has no room for more. */
        public void pause() {
            try (var _ = lock.hold()) {
                if (active) {
                    active = false;
                    countGroup(progress, -1);
                }
            }
        }

        /** Undoes {@link #pause}. If the resource became ready meanwhile, its action runs. */
        public void resume() {
            try (var _ = lock.hold()) {
                if (!active && registrations.contains(this)) {
                    active = true;
                    countGroup(progress, 1);
                }
            }
            onNotified();
        }

        private void onNotified() {
            if (!resource.isOpen()) {
                close();
            } else if (active) {
                enqueue(this);
                sleeper.wakeAll();
            }
        }

        /** Takes the resource out of the channel, and leaves it open. */
        @Override
        public void close() {
            try (var _ = lock.hold()) {
                pause();
                registrations.remove(this);
            }
            notifier.unsubscribe(onNotified);
        }
    }

    /** Providers take it under their own locks, so nothing of a provider is called under it. */
    private final ProgressLock lock = new ProgressLock();

    private final Set<Registration> registrations = new HashSet<>();

    /** The registrations that may be ready. Every other active one is armed. */
    private final ArrayDeque<Registration> candidates = new ArrayDeque<>();

    private volatile int candidateCount;

    /** How many active registrations each progress group has. */
    private final Map<ProgressHandle, Integer> groupUse = new LinkedHashMap<>();

    private volatile List<ProgressHandle> groups = List.of();
    private final SpinPolicy policy = new SpinPolicy();
    private final WaitSet sleeper = new WaitSet();
    private final AtomicBoolean inUse = new AtomicBoolean();
    private final AtomicBoolean wokenUp = new AtomicBoolean();
    private volatile boolean closed;

    private CompletionChannel() {}

    /** C name: {@code ibv_create_comp_channel}. */
    public static CompletionChannel open() {
        return new CompletionChannel();
    }

    /** Runs the action while {@link CompletionQueue#poll} would give a completion, or throw for an overrun. */
    public Registration register(CompletionQueue queue, Action action) {
        CompletionWaiter waiter = queue.waiter;
        return add(new Registration(queue.lifetime, waiter.notifier(), waiter.progress(), waiter::arm, action));
    }

    /** Runs the action while {@link Listener#poll} would give a caller at once, or throw because it has failed. */
    public Registration register(Listener listener, Action action) {
        ProgressHandle progress = listener.device.handle.progress(0);
        return add(new Registration(listener.lifetime, listener.notifier, progress, listener::arm, action));
    }

    /**
     * Runs the action while {@link QueuePair#pollEvent} would give an event. That is how to wait for the outcome of
     * {@link QueuePair#beginConnect}, which is {@code ESTABLISHED} or {@code CONNECT_ERROR}, and for a disconnect.
     */
    public Registration register(QueuePair queuePair, Action action) {
        ResourceEvents events = queuePair.events;
        return add(new Registration(queuePair.lifetime, events.notifier, queuePair.progress, events::isEmpty, action));
    }

    /** Runs the action while {@link SharedReceiveQueue#pollEvent} would give an event. */
    public Registration register(SharedReceiveQueue queue, Action action) {
        ResourceEvents events = queue.events;
        ProgressHandle progress = queue.domain().device().handle.progress(0);
        return add(new Registration(queue.lifetime, events.notifier, progress, events::isEmpty, action));
    }

    private Registration add(Registration registration) {
        registration.resource.checkOpen();
        try (var _ = lock.hold()) {
            if (closed) {
                throw new ClosedResourceException("The completion channel is closed");
            }
            registrations.add(registration);
            registration.notifier.subscribe(registration.onNotified);
        }
        registration.resume();
        return registration;
    }

    private void countGroup(ProgressHandle group, int change) {
        groupUse.merge(group, change, Integer::sum);
        groupUse.remove(group, 0);
        if (groupUse.size() != groups.size()) {
            groups = List.copyOf(groupUse.keySet());
        }
    }

    private void enqueue(Registration registration) {
        try (var _ = lock.hold()) {
            if (!registration.queued) {
                registration.queued = true;
                candidates.addLast(registration);
                candidateCount = candidates.size();
            }
        }
    }

    private Registration dequeue() {
        try (var _ = lock.hold()) {
            Registration registration = candidates.removeFirst();
            registration.queued = false;
            candidateCount = candidates.size();
            return registration;
        }
    }

    /** Runs the action of each resource that is ready, once, and returns how many ran. Never waits. */
    public int poll() throws RdmaException, InterruptedException {
        enter();
        try {
            return pollOnce();
        } finally {
            inUse.set(false);
        }
    }

    /**
     * As {@link #poll}, but waits until a resource is ready. It returns 0 only when the time is up, or after
     * {@link #wakeUp}. It may spin for some microseconds before it parks.
     */
    public int await(Duration timeout) throws RdmaException, InterruptedException {
        long nanos = Timeouts.nanos(timeout);
        enter();
        try {
            long start = System.nanoTime();
            int count = spin(start, nanos);
            if (count == 0 && nanos > 0) {
                while (count == 0 && !wokenUp.get() && System.nanoTime() - start < nanos) {
                    sleep(start + nanos);
                    count = pollOnce();
                }
                policy.onSlept(System.nanoTime() - start, false);
            }
            return count;
        } finally {
            // Not a plain write, so that this thread sees what every caller of wakeUp did.
            wokenUp.compareAndSet(true, false);
            inUse.set(false);
        }
    }

    private void enter() {
        if (!inUse.compareAndSet(false, true)) {
            throw new IllegalStateException(
                    "The completion channel is being polled already, and takes one call at a time");
        }
    }

    private int pollOnce() throws RdmaException, InterruptedException {
        if (closed) {
            throw Failures.closed("completion channel");
        }
        pollGroups();
        return runReady();
    }

    private void pollGroups() {
        List<ProgressHandle> polled = groups;
        for (int index = 0; index < polled.size(); index++) {
            polled.get(index).poll();
        }
    }

    private int runReady() throws RdmaException, InterruptedException {
        int count = 0;
        for (int left = candidateCount; left > 0; left--) {
            Registration next = dequeue();
            if (next.active && !next.arm.getAsBoolean() && next.resource.isOpen()) {
                // It is not armed, so the next call must look at it again.
                enqueue(next);
                count++;
                next.action.run();
            }
        }
        return count;
    }

    private int spin(long start, long timeout) throws RdmaException, InterruptedException {
        int count = pollOnce();
        long budget = Math.min(timeout, policy.budget(false));
        List<ProgressHandle> polled = groups;
        if (count > 0 || budget == 0 || polled.isEmpty() || !polled.getFirst().beginSpin()) {
            return count;
        }
        try {
            while (candidateCount == 0 && !wokenUp.get() && System.nanoTime() - start < budget) {
                pollGroups();
            }
        } finally {
            polled.getFirst().endSpin();
        }
        return runReady();
    }

    private void sleep(long deadline) throws InterruptedException {
        WaitSet.Waiter waiter = sleeper.add();
        List<ProgressHandle> handedOver = groups;
        try {
            if (candidateCount == 0 && !wokenUp.get() && !closed) {
                handedOver.forEach(ProgressHandle::beginSleep);
                try {
                    CompletionWaiter.park(ProgressHandle.ADAPTER, waiter, deadline);
                } finally {
                    handedOver.forEach(ProgressHandle::endSleep);
                }
            }
        } finally {
            sleeper.remove(waiter);
        }
    }

    /**
     * Makes the {@link #await} that is under way return, or else the next one. What this thread did before the call is
     * visible to the waiting thread when that returns.
     */
    public void wakeUp() {
        wokenUp.set(true);
        sleeper.wakeAll();
    }

    /** Closes the registrations but not their resources. A wait on the channel then throws with {@link Cause#CLOSED}. */
    @Override
    public void close() {
        try (var _ = lock.hold()) {
            closed = true;
            List.copyOf(registrations).forEach(Registration::close);
        }
        sleeper.wakeAll();
    }
}
