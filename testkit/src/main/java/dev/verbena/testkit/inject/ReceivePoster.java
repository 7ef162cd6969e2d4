package dev.verbena.testkit.inject;

import dev.verbena.soft.engine.ReceiveSource;
import dev.verbena.testkit.check.StrictQueuePair;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Posts to one receive queue, and in strict mode keeps a copy of each receive until a message takes it. It has its own
 * lock, which comes after a group's, since several groups may share the queue.
 */
final class ReceivePoster {
    private final ProgressLock lock = new ProgressLock();
    private final Deque<WorkRequest> waiting = new ArrayDeque<>();
    private final Predicate<WorkList> realPost;
    private final UnwrappedWorkList unwrapped;
    private final boolean strict;

    ReceivePoster(Predicate<WorkList> realPost, int scatterEntries, boolean strict) {
        this.realPost = realPost;
        this.strict = strict;
        unwrapped = new UnwrappedWorkList(scatterEntries, 0);
    }

    /** {@code willWait} is false if the queue flushes what is posted, so that no message can take it. */
    boolean post(WorkList requests, boolean willWait) {
        try (var _ = lock.hold()) {
            WorkList receives = unwrapped.copyOf(requests);
            boolean posted = realPost.test(receives);
            if (posted && strict && willWait) {
                for (int index = 0; index < receives.size(); index++) {
                    waiting.add(StrictQueuePair.copyOf(receives.get(index)));
                }
            }
            return posted;
        }
    }

    boolean take(ReceiveSource source, WorkRequest into) {
        try (var _ = lock.hold()) {
            boolean taken = source.take(into);
            if (taken && strict) {
                waiting.remove();
            }
            return taken;
        }
    }

    /** The oldest receive into the region that no message has taken. */
    Optional<WorkRequest> firstUsing(RegionHandle region) {
        try (var _ = lock.hold()) {
            return waiting.stream().filter(receive -> receive.uses(region)).findFirst();
        }
    }
}
