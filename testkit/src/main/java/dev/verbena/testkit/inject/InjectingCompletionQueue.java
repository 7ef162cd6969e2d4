package dev.verbena.testkit.inject;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.SoftCompletionQueue;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.sync.ProgressLock;

/** A completion queue that can be made to overrun, and that tells strict mode which requests have been polled. */
final class InjectingCompletionQueue implements CompletionQueueHandle {
    /** Keeps threads that poll at once from reporting completions out of order. It comes before the group's lock. */
    private final ProgressLock polling = new ProgressLock();

    private final SoftCompletionQueue real;
    private final CompletionQueue owner;
    private final ProgressGroup group;
    private final FaultInjector injector;

    InjectingCompletionQueue(
            SoftCompletionQueue real, CompletionQueue owner, ProgressGroup group, FaultInjector injector) {
        this.real = real;
        this.owner = owner;
        this.group = group;
        this.injector = injector;
    }

    CompletionQueueHandle real() {
        return real;
    }

    CompletionQueue owner() {
        return owner;
    }

    void overrun() {
        group.run(() -> real.overrun(FaultSchedule.INJECTED));
    }

    @Override
    public void poll(CompletionList into) throws RdmaException {
        injector.completeHeldRequests();
        if (!injector.isStrict()) {
            real.poll(into);
            return;
        }
        try (var _ = polling.hold()) {
            real.poll(into);
            for (int index = 0; index < into.size(); index++) {
                Completion completion = into.get(index);
                if (completion.opcode != Opcode.RECEIVE && completion.opcode != Opcode.RECEIVE_WRITE) {
                    injector.onSendCompletionPolled(requireNonNull(completion.queuePair));
                }
            }
        }
    }

    @Override
    public int capacity() {
        return real.capacity();
    }

    @Override
    public void resize(int capacity) {
        real.resize(capacity);
    }

    @Override
    public boolean arm(Runnable waker, boolean solicitedOnly) {
        return real.arm(waker, solicitedOnly);
    }

    @Override
    public void close() {
        real.close();
    }
}
