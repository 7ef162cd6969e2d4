package dev.verbena.verbs.progress;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.sync.WaitSet;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Polls one completion queue, spins on it and sleeps on it. It is safe from any number of threads. */
public final class CompletionWaiter {
    /** Gives this package access to package-private members of the API. {@link CompletionQueue} installs it. */
    public interface Access {
        CompletionWaiter waiterOf(CompletionQueue queue);

        /** Empties the cursor, and returns the list for a poll to fill. */
        CompletionList rewind(Completions cursor);

        CompletionChannel openChannel(ExternalEventSource source);
    }

    private static volatile @Nullable Access access;

    private final CompletionQueueHandle handle;
    private final ProgressHandle progress;
    private final SpinPolicy policy = new SpinPolicy();
    private final Notifier notifier = new Notifier();
    private final WaitSet sleepers = new WaitSet();
    private final WaitSet solicitedSleepers = new WaitSet();
    private final Runnable solicitedWaker = solicitedSleepers::wakeAll;

    public CompletionWaiter(CompletionQueueHandle handle, ProgressHandle progress) {
        this.handle = handle;
        this.progress = progress;
        notifier.subscribe(sleepers::wakeAll);
    }

    public static void install(Access installed) {
        access = installed;
    }

    static Access access() {
        if (access == null) {
            try {
                MethodHandles.lookup().ensureInitialized(CompletionQueue.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError("CompletionQueue is public", e);
            }
        }
        return requireNonNull(access);
    }

    public ProgressHandle progress() {
        return progress;
    }

    public Notifier notifier() {
        return notifier;
    }

    /** Asks for the notifier to run at the next completion. Returns false if a poll would give something now. */
    public boolean arm() {
        return handle.arm(notifier, false);
    }

    /** Polls into an empty list, and waits until that gives something or the time is up. */
    public void await(CompletionList into, long timeout) throws RdmaException, InterruptedException {
        long start = progress.now();
        spin(into, start, timeout, false);
        if (into.size() == 0) {
            sleepAndPoll(into, false, start + timeout);
            onSlept(start, false);
        }
    }

    /** As {@link #await}, but once the queue was found empty only a solicited or failed completion ends the wait. */
    public void awaitSolicited(CompletionList into, long timeout) throws RdmaException, InterruptedException {
        long deadline = progress.now() + timeout;
        handle.poll(into);
        sleepAndPoll(into, true, deadline);
    }

    private void sleepAndPoll(CompletionList into, boolean solicitedOnly, long deadline)
            throws RdmaException, InterruptedException {
        WaitSet set = solicitedOnly ? solicitedSleepers : sleepers;
        // Another thread may take the completion that woke this one.
        while (into.size() == 0 && deadline - progress.now() > 0) {
            WaitSet.Waiter waiter = set.add();
            try {
                if (handle.arm(solicitedOnly ? solicitedWaker : notifier, solicitedOnly)) {
                    sleep(waiter, deadline);
                }
            } finally {
                set.remove(waiter);
            }
            handle.poll(into);
        }
    }

    /** Polls once, and then for as long as the policy and the timeout allow. It never parks. */
    void spin(CompletionList into, long start, long timeout, boolean bulk) throws RdmaException {
        handle.poll(into);
        long budget = into.size() > 0 ? 0 : Math.min(timeout, policy.budget(bulk));
        if (budget <= 0 || !progress.beginSpin()) {
            return;
        }
        try {
            while (into.size() == 0 && progress.now() - start < budget) {
                policy.pause(budget);
                handle.poll(into);
            }
        } finally {
            progress.endSpin();
        }
        if (into.size() > 0) {
            policy.onSpinPaid();
        }
    }

    /** Sleeps until the waiter is woken or the deadline passes, while the provider does the network I/O. */
    void sleep(WaitSet.Waiter waiter, long deadline) throws InterruptedException {
        progress.beginSleep();
        try {
            park(progress, waiter, deadline);
        } finally {
            progress.endSleep();
        }
    }

    static void park(ProgressHandle progress, WaitSet.Waiter waiter, long deadline) throws InterruptedException {
        for (long left; !waiter.isWoken() && (left = deadline - progress.now()) > 0; ) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            progress.park(left);
        }
    }

    void onSlept(long start, boolean bulk) {
        policy.onSlept(progress.now() - start, bulk);
    }
}
