package dev.verbena.srp.server.lun;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Most jobs are started and finished by hand, so that no thread or clock is involved. */
class LunWorkersTest {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final LunWorkers workers = new LunWorkers(0, true);

    private record Job(String name, boolean mayChangeDisk, boolean mayAwaitAborts) implements LunJob {
        @Override
        public void run() {}

        @Override
        public void abort() {}

        @Override
        public boolean isShortWrite() {
            return false;
        }

        @Override
        public void onRunFailed(Throwable error) {
            throw new AssertionError(error);
        }

        @Override
        public void onRunFinished() {}
    }

    private Job start(String name, boolean mayChangeDisk, boolean mayAwaitAborts) {
        var job = new Job(name, mayChangeDisk, mayAwaitAborts);
        assertThat(workers.tryStart(job)).isTrue();
        return job;
    }

    @Test
    void anAbortWaitsForEveryAbortedWriteButNotForAReadOrAnotherAbort() {
        Job first = start("first write", true, false);
        Job second = start("second write", true, false);
        Job read = start("read", false, false);
        Job preempt = start("preempt and abort", true, true);
        for (Job job : new Job[] {first, second, read, preempt}) {
            workers.withdraw(job);
        }

        CompletableFuture<Void> stopped = workers.whenAbortedWritesReturn();

        workers.runStarted(first);
        assertThat(stopped).isNotDone();
        workers.runStarted(second);
        assertThat(stopped).isCompleted();
    }

    @Test
    void anIdleWorkerDoesNotKeepItsLastJobReachable() throws Exception {
        WeakReference<Job> last = submit();

        // A worker ends after 30 s without work, which would let go of the job too.
        long deadline = System.nanoTime() + 15 * SECOND;
        while (!last.refersTo(null) && deadline - System.nanoTime() > 0) {
            System.gc();
        }

        assertThat(last.get()).isNull();
        workers.close();
    }

    private WeakReference<Job> submit() throws Exception {
        var job = new Job("write", true, false);
        workers.submit(job);
        return new WeakReference<>(job);
    }

    @Test
    void aDiskHasStalledOnlyWhileNoneOfItsCallsReturns() {
        assertThat(workers.checkForStall(0)).isFalse();
        Job stuck = start("stuck", true, false);
        assertThat(workers.checkForStall(60 * SECOND)).as("after being idle").isFalse();
        workers.runStarted(start("quick", true, false));
        assertThat(workers.checkForStall(61 * SECOND)).as("after progress").isFalse();

        assertThat(workers.checkForStall(62 * SECOND)).isTrue();

        workers.runStarted(stuck);
        assertThat(workers.isStalled()).isFalse();
    }
}
