package dev.verbena.testkit.inject;

import dev.verbena.testkit.check.FailureLog;
import dev.verbena.testkit.check.StrictQueuePair;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.ResourceWatcher;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Injects one host's scheduled faults into the software devices that it decorates. Safe from any thread. */
public final class FaultInjector {
    private final String host;
    private final FaultSchedule schedule;
    private final @Nullable ResourceWatcher watcher;
    private final @Nullable FailureLog strictLog;
    private final Map<QueuePair, InjectingQueuePair> queuePairs = new ConcurrentHashMap<>();
    private final Set<InjectingListener> listeners = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Failure fatal;

    /** Guards changes to {@link #holdingRequests}, which are made under a group's lock, where no monitor may be used. */
    private final ProgressLock lock = new ProgressLock();

    private volatile List<InjectingQueuePair> holdingRequests = List.of();

    /** Strict mode reports to {@code strictLog}, and is off if that is null. */
    public FaultInjector(
            String host, FaultSchedule schedule, @Nullable ResourceWatcher watcher, @Nullable FailureLog strictLog) {
        this.host = host;
        this.schedule = schedule;
        this.watcher = watcher;
        this.strictLog = strictLog;
    }

    /** Wraps a software device that has no resources yet. */
    public DeviceHandle decorate(DeviceHandle device) {
        return new InjectingDevice(device, this);
    }

    /** Fails every listener and queue pair, and the creation of any further resource. */
    public void kill(Failure failure) {
        fatal = failure;
        listeners.forEach(listener -> listener.fail(failure));
        queuePairs.values().forEach(queuePair -> queuePair.disconnect(failure));
    }

    /** Overruns the chosen completion queues of the open queue pairs, and returns whether there were any. */
    public boolean overrun(Predicate<CompletionQueue> chosen) {
        List<InjectingCompletionQueue> queues = queuePairs.values().stream()
                .flatMap(queuePair -> queuePair.completionQueues().stream())
                .filter(queue -> chosen.test(queue.owner()))
                .toList();
        queues.forEach(InjectingCompletionQueue::overrun);
        return !queues.isEmpty();
    }

    /**
     * Completes the held requests that are due, without waiting for their timers. Returns whether any queue pair was
     * holding requests. The caller must hold no group's lock.
     */
    public boolean completeHeldRequests() {
        if (holdingRequests.isEmpty()) {
            return false;
        }
        holdingRequests.forEach(InjectingQueuePair::completeHeldIfDue);
        return true;
    }

    FaultSchedule schedule() {
        return schedule;
    }

    @Nullable
    ResourceWatcher watcher() {
        return watcher;
    }

    boolean isStrict() {
        return strictLog != null;
    }

    @Nullable
    StrictQueuePair newStrictQueuePair() {
        return strictLog == null ? null : new StrictQueuePair(host, strictLog);
    }

    /** Throws if the host was killed, or if this step is scheduled to fail. */
    void checkCreation(SetupStep step) throws RdmaException {
        Failure failure = fatal;
        if (failure != null) {
            throw failure.toException();
        }
        if (schedule.nextStepFails(step)) {
            throw step.failure("on " + host).toException();
        }
    }

    ListenerHandle decorateListener(ListenerHandle real) {
        InjectingListener listener = new InjectingListener(real, schedule, listeners::remove);
        listeners.add(listener);
        Failure failure = fatal;
        if (failure != null) {
            listener.fail(failure);
        }
        return listener;
    }

    void add(QueuePair owner, InjectingQueuePair queuePair) {
        queuePairs.put(owner, queuePair);
    }

    void remove(QueuePair owner) {
        queuePairs.remove(owner);
    }

    void setHoldingRequests(InjectingQueuePair queuePair, boolean holding) {
        try (var _ = lock.hold()) {
            List<InjectingQueuePair> changed = new ArrayList<>(holdingRequests);
            if (holding) {
                changed.add(queuePair);
            } else {
                changed.remove(queuePair);
            }
            holdingRequests = changed;
        }
    }

    void onSendCompletionPolled(QueuePair owner) {
        InjectingQueuePair queuePair = queuePairs.get(owner);
        if (queuePair != null) {
            queuePair.onSendCompletionPolled();
        }
    }

    void beforeRegionCloses(RegionHandle real) {
        if (isStrict()) {
            queuePairs.values().forEach(queuePair -> queuePair.checkUnused(real));
        }
    }
}
