package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.progress.CompletionWaiter;
import dev.verbena.verbs.progress.ExternalEventSource;
import dev.verbena.verbs.progress.Notifier;
import dev.verbena.verbs.progress.ParkingSource;
import dev.verbena.verbs.progress.SpinPolicy;
import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.support.ConnectionFailures;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.sync.ProgressLock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread wait on many completion queues, listeners and queue pairs at once, as a selector does for sockets.
 * They may belong to any devices and providers. C names: {@code ibv_comp_channel} and {@code rdma_event_channel}.
 *
 * {@snippet :
 * try (var channel = CompletionChannel.open()) {
 *     channel.register(listener, () -> {
 *         var request = listener.poll(Duration.ZERO);
 *         if (request.isPresent()) {
 *             accept(request.get());
 *         }
 *     });
 *     channel.register(queue, () -> {
 *         queue.poll(completions);
 *         handle(completions);
 *     });
 *     while (running) { // Another thread clears this volatile flag, and then calls wakeUp().
 *         channel.await(ChronoUnit.FOREVER.getDuration());
 *     }
 * }
 * }
 *
 * <p>Each resource is registered with an action. {@link #poll} and {@link #await} run the actions of the resources that
 * are ready, on the calling thread, in no set order and with no lock held. Readiness is level-triggered: if an action
 * leaves a completion, connection request or event behind, it runs again at the next call. An action may also find
 * nothing, so it should poll its resource and never wait on it.
 *
 * <p>In a software provider the waiting thread does the network I/O. Idle resources add nothing to the cost of a call.
 *
 * <p>One thread at a time may poll or wait, and an action may do neither. Every other method is safe from any thread,
 * and from within an action. If one thread registers a resource while another waits, the action may start before
 * {@code register} returns. A resource may be registered more than once, and in several channels.
 */
public final class CompletionChannel implements AutoCloseable {
    /**
     * The code to run when a resource is ready. If it throws, so does the {@link #poll} or {@link #await} that ran it.
     * The channel stays usable, and the next call runs the actions of all resources that are still ready.
     */
    @FunctionalInterface
    public interface Action {
        void run() throws RdmaException, InterruptedException;
    }

    /**
     * One resource's registration with a channel. Closing the resource or the channel closes it too, and the action is
     * not told of that.
     *
     * <p>{@link #pause} and {@link #close} do not wait for the polling thread. If another thread calls them, the action
     * may still be running when they return, or may start once more.
     */
    public final class Registration implements AutoCloseable {
        private final Lifetime resource;
        private final Notifier notifier;
        private final Group group;

        /** Asks for the notifier to run when the resource turns ready, and returns false if it is ready now. */
        private final BooleanSupplier arm;

        private final Runnable onNotified = this::onNotified;
        private volatile Action action;
        private volatile boolean active;
        private boolean queued;

        private Registration(Lifetime resource, Notifier notifier, Group group, BooleanSupplier arm, Action action) {
            this.resource = resource;
            this.notifier = notifier;
            this.group = group;
            this.arm = arm;
            this.action = action;
        }

        /** Stops running the action until {@link #resume}, for example while the program has no free buffer. */
        public void pause() {
            try (var _ = lock.hold()) {
                if (active) {
                    active = false;
                    group.active.decrementAndGet();
                }
            }
        }

        /** Undoes {@link #pause}. If the resource became ready meanwhile, its action runs. */
        public void resume() {
            try (var _ = lock.hold()) {
                if (!active && registrations.contains(this)) {
                    active = true;
                    group.active.incrementAndGet();
                }
            }
            onNotified();
        }

        private void onNotified() {
            if (!resource.isOpen() && !closedIsReady) {
                close();
            } else if (active) {
                enqueue(this);
                endSleep();
            }
        }

        /** Arms the resource if it is not ready. */
        private boolean isReady() {
            boolean armed = arm.getAsBoolean();
            return resource.isOpen() ? !armed : closedIsReady;
        }

        /** Takes the resource out of the channel, and leaves it open. */
        @Override
        public void close() {
            try (var _ = lock.hold()) {
                pause();
                // It may stay among the candidates until the next poll, and must not keep a closed connection
                // reachable.
                action = () -> {};
                if (registrations.remove(this) && --group.registered == 0) {
                    groups = groups.stream()
                            .filter(other -> other.registered > 0)
                            .toList();
                }
            }
            notifier.unsubscribe(onNotified);
        }
    }

    /** A progress group that has registrations. Pausing and resuming only change a count, and so allocate nothing. */
    private static final class Group {
        final ProgressHandle progress;

        /** The registrations that are not paused. A group with none is not polled. */
        final AtomicInteger active = new AtomicInteger();

        /** Guarded by the channel's lock. */
        int registered;

        /** Whether the waiting thread has called {@code beginSleep}. Only that thread uses it. */
        boolean sleeping;

        Group(ProgressHandle progress) {
            this.progress = progress;
        }
    }

    /** Providers take this lock while they hold their own, so no provider may be called under it. */
    private final ProgressLock lock = new ProgressLock();

    private final Set<Registration> registrations = new HashSet<>();

    /** The registrations that may be ready. Every other active one is armed. */
    private final ArrayDeque<Registration> candidates = new ArrayDeque<>();

    private volatile int candidateCount;

    private volatile List<Group> groups = List.of();
    private final SpinPolicy policy;
    private final ExternalEventSource source;
    private final boolean closedIsReady;
    private final AtomicBoolean sleeping = new AtomicBoolean();
    private final AtomicBoolean inUse = new AtomicBoolean();
    private final AtomicBoolean wokenUp = new AtomicBoolean();
    private volatile boolean closed;

    /** Whether the source has ended the current wait. Only the waiting thread uses it. */
    private boolean sourceReady;

    CompletionChannel(ExternalEventSource source, boolean closedIsReady) {
        this.source = source;
        policy = source.isEventLoop() ? SpinPolicy.forEventLoop() : new SpinPolicy();
        this.closedIsReady = closedIsReady;
    }

    /** C name: {@code ibv_create_comp_channel}. */
    public static CompletionChannel open() {
        return new CompletionChannel(new ParkingSource(), false);
    }

    /**
     * Runs the action while {@link CompletionQueue#poll} would return a completion. A queue that has overrun stays
     * ready until it is closed.
     */
    public Registration register(CompletionQueue queue, Action action) {
        CompletionWaiter waiter = queue.waiter;
        return add(queue.lifetime, waiter.notifier(), waiter.progress(), waiter::arm, action);
    }

    /**
     * Runs the action while {@link Listener#poll} would return a connection request at once. A listener that has failed
     * stays ready until it is closed. Its {@linkplain Listener#pollEvent events} do not make it ready.
     */
    public Registration register(Listener listener, Action action) {
        return add(listener.lifetime, listener.notifier, listener.device.handle.progress(0), listener::arm, action);
    }

    /**
     * Runs the action while {@link QueuePair#pollEvent} would return an event, also one from before this call. Use it
     * to wait for a disconnect, or for the outcome of {@link QueuePair#beginConnect}. For the queue pair's completions,
     * register its completion queues.
     */
    public Registration register(QueuePair queuePair, Action action) {
        ResourceEvents events = queuePair.events;
        return add(queuePair.lifetime, events.notifier, queuePair.progress, events::isEmpty, action);
    }

    /** Runs the action while {@link SharedReceiveQueue#pollEvent} would return an event. */
    public Registration register(SharedReceiveQueue queue, Action action) {
        ResourceEvents events = queue.events;
        ProgressHandle progress = queue.domain().device().handle.progress(0);
        return add(queue.lifetime, events.notifier, progress, events::isEmpty, action);
    }

    private Registration add(
            Lifetime resource, Notifier notifier, ProgressHandle progress, BooleanSupplier arm, Action action) {
        requireNonNull(action, "action");
        resource.checkOpen();
        Registration registration;
        try (var _ = lock.hold()) {
            if (closed) {
                throw new ClosedResourceException("The completion channel is closed");
            }
            registration = new Registration(resource, notifier, groupOf(progress), arm, action);
            registration.group.registered++;
            registrations.add(registration);
            notifier.subscribe(registration.onNotified);
        }
        registration.resume();
        return registration;
    }

    private Group groupOf(ProgressHandle progress) {
        for (Group group : groups) {
            if (group.progress.equals(progress)) {
                return group;
            }
        }
        Group added = new Group(progress);
        groups = Stream.concat(groups.stream(), Stream.of(added)).toList();
        return added;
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

    /**
     * Runs the action of each resource that is ready, once, and returns how many ran. It never waits. It leaves an
     * interrupt or a {@link #wakeUp} for the next {@link #await}.
     *
     * @throws RdmaException with {@link Cause#CLOSED} if the channel is closed, or whatever an action threw
     */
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
     *
     * @throws InterruptedException if the thread is interrupted, even if a resource is ready
     */
    public int await(Duration timeout) throws RdmaException, InterruptedException {
        long nanos = Timeouts.nanos(timeout);
        // An event loop under load never sleeps, and must still see an interrupt.
        ConnectionFailures.checkInterrupt();
        enter();
        try {
            long start = System.nanoTime();
            sourceReady = false;
            int count = spin(start, nanos);
            if (count == 0 && nanos > 0 && !isWaitEnded()) {
                while (count == 0 && !isWaitEnded() && System.nanoTime() - start < nanos) {
                    sleep(start + nanos);
                    count = pollOnce();
                }
                policy.onSlept(System.nanoTime() - start, source.isInBulkTransfer());
            }
            return count;
        } finally {
            // A compare-and-set also reads the flag, which makes the writes of those who called wakeUp visible here.
            wokenUp.compareAndSet(true, false);
            inUse.set(false);
        }
    }

    private boolean isWaitEnded() {
        return sourceReady || wokenUp.get();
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
        List<Group> polled = groups;
        for (int index = 0; index < polled.size(); index++) {
            Group group = polled.get(index);
            if (group.active.get() > 0) {
                group.progress.poll();
            }
        }
    }

    private @Nullable ProgressHandle firstActiveGroup() {
        List<Group> all = groups;
        for (int index = 0; index < all.size(); index++) {
            if (all.get(index).active.get() > 0) {
                return all.get(index).progress;
            }
        }
        return null;
    }

    private int runReady() throws RdmaException, InterruptedException {
        int count = 0;
        for (int left = candidateCount; left > 0; left--) {
            Registration next = dequeue();
            if (next.active && next.isReady()) {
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
        long budget = Math.min(timeout, policy.budget(source.isInBulkTransfer()));
        ProgressHandle first = firstActiveGroup();
        if (count > 0 || budget == 0 || first == null || wokenUp.get()) {
            return count;
        }
        boolean groupsSpinner = first.beginSpin();
        // Event loops yield to each other, and often talk to each other, so they all may spin.
        if (!groupsSpinner && !source.isEventLoop()) {
            return count;
        }
        try {
            for (long now; candidateCount == 0 && !isWaitEnded() && (now = System.nanoTime()) - start < budget; ) {
                if (!policy.pause(budget, now - start)) {
                    break;
                }
                pollGroups();
                sourceReady = source.poll(now);
            }
        } finally {
            if (groupsSpinner) {
                first.endSpin();
            }
        }
        if (candidateCount > 0 || isWaitEnded()) {
            policy.onSpinPaid();
        }
        return runReady();
    }

    private void sleep(long deadline) throws InterruptedException {
        List<Group> handedOver = groups;
        sleeping.set(true);
        try {
            if (candidateCount == 0 && !wokenUp.get() && !closed) {
                handOver(handedOver);
                try {
                    sourceReady = source.sleep(Math.max(1, deadline - System.nanoTime()));
                } finally {
                    takeBack(handedOver);
                }
                ConnectionFailures.checkInterrupt();
            }
        } finally {
            sleeping.set(false);
        }
    }

    /** Makes no system call unless the thread is asleep, and then only one. */
    private void endSleep() {
        if (sleeping.get() && sleeping.compareAndSet(true, false)) {
            source.wakeUp();
        }
    }

    private static void handOver(List<Group> groups) {
        for (int index = 0; index < groups.size(); index++) {
            Group group = groups.get(index);
            group.sleeping = group.active.get() > 0;
            if (group.sleeping) {
                group.progress.beginSleep();
            }
        }
    }

    private static void takeBack(List<Group> groups) {
        for (int index = 0; index < groups.size(); index++) {
            Group group = groups.get(index);
            if (group.sleeping) {
                group.progress.endSleep();
            }
        }
    }

    /**
     * Makes the {@link #await} that is in progress return, or else the next one. Several calls count as one. What this
     * thread did before the call is visible to the waiting thread when its wait returns. On a closed channel it does
     * nothing.
     */
    public void wakeUp() {
        wokenUp.set(true);
        endSleep();
    }

    /**
     * Closes the registrations but not their resources. A wait on the channel then throws with {@link Cause#CLOSED}.
     */
    @Override
    public void close() {
        try (var _ = lock.hold()) {
            closed = true;
            List.copyOf(registrations).forEach(Registration::close);
        }
        endSleep();
    }
}
