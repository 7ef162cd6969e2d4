package dev.verbena.acceptance.adapter;

import dev.verbena.acceptance.suite.Journal;
import dev.verbena.acceptance.suite.Journal.Running;
import dev.verbena.acceptance.suite.Journal.State;
import dev.verbena.acceptance.suite.Result;
import dev.verbena.acceptance.suite.Result.Verdict;
import dev.verbena.acceptance.suite.SuiteLauncher;
import dev.verbena.cli.output.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs {@link SuiteLauncher}. When its JVM crashes or hangs, it records that, and starts another for the other tests. */
final class SuiteSupervisor {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(20);
    /** Outside a test, the time goes on starting the JVM and loading classes, which a short timeout must allow. */
    private static final Duration LEAST_TIMEOUT_OUTSIDE_TESTS = Duration.ofMinutes(2);

    private final Children children;
    private final Report report;
    private final Evidence evidence;
    private final Consumer<String> progress;
    private final Duration timeout;
    private final Journal journal;
    private int launches;

    SuiteSupervisor(Children children, Report report, Evidence evidence, Consumer<String> progress, Duration timeout) {
        this.children = children;
        this.report = report;
        this.evidence = evidence;
        this.progress = progress;
        this.timeout = timeout;
        journal = new Journal(children.folder().resolve("journal.tsv"));
    }

    /** Runs the tests that match the pattern, with their files under {@code scratch}. Even a stopped run is reported. */
    void run(List<String> flags, String pattern, Path scratch) throws IOException, StoppedException {
        try {
            boolean more = true;
            while (more) {
                // A JVM that crashes leaves its files behind, and one of them may hold gigabytes of memory.
                try (TemporaryFolder files = new TemporaryFolder(Files.createTempDirectory(scratch, "verbena-"))) {
                    more = launch(flags, pattern, files.path());
                }
            }
        } finally {
            SuiteSections.addTo(report, journal.read());
        }
    }

    /** Returns whether another JVM has tests to run. */
    private boolean launch(List<String> suiteFlags, String pattern, Path files) throws IOException, StoppedException {
        List<String> flags = new ArrayList<>(suiteFlags);
        flags.add("-Djava.io.tmpdir=" + files);
        // JUnit would interrupt a hung test before its threads are dumped, and go on in a JVM that may be damaged.
        flags.add("-Djunit.jupiter.execution.timeout.mode=disabled");
        int earlierResults = journal.read().results().size();
        journal.launched();
        launches++;
        try (Child jvm =
                children.startJava(SuiteLauncher.class, flags, journal.file().toString(), pattern)) {
            try {
                boolean ended = awaitEndOrHang(jvm);
                State state = journal.read();
                if (ended && jvm.status() == 0 && state.finished()) {
                    return false;
                }
                Result result = blame(state, state.results().size() > earlierResults, jvm, ended);
                journal.add(result);
                progress.accept(result.verdict().word() + " " + result.name());
                evidence.collect(jvm, result.name());
                boolean advanced = !result.id().isEmpty() && !state.endedIds().contains(result.id());
                return !state.finished() && (advanced || state.results().size() > earlierResults);
            } finally {
                report.attach("Output of the suite's JVM " + launches, jvm.output() + jvm.errors());
            }
        }
    }

    private boolean awaitEndOrHang(Child jvm) throws IOException, StoppedException {
        long size = -1;
        long lastChange = 0;
        long lastProgress = System.nanoTime();
        while (!jvm.await(POLL)) {
            long now = System.nanoTime();
            long newSize = Files.size(journal.file());
            if (newSize != size) {
                size = newSize;
                lastChange = now;
            } else if (now - lastChange > timeout.toNanos()
                    && now - lastChange > timeoutFor(journal.read()).toNanos()) {
                return false;
            }
            if (now - lastProgress > PROGRESS_INTERVAL.toNanos()) {
                lastProgress = now;
                progress.accept(SuiteSections.counts(journal.read()) + " so far");
            }
        }
        return true;
    }

    private Duration timeoutFor(State state) {
        boolean inTest = state.running().filter(Running::isTest).isPresent();
        return inTest || timeout.compareTo(LEAST_TIMEOUT_OUTSIDE_TESTS) > 0 ? timeout : LEAST_TIMEOUT_OUTSIDE_TESTS;
    }

    /**
     * Between tests, the fault may be that of a thread which an earlier test left, so the class gets another JVM. It is
     * given up only if that one ends no test either.
     */
    private Result blame(State state, boolean endedSomeTest, Child jvm, boolean ended) {
        Verdict verdict = ended ? Verdict.CRASHED : Verdict.HUNG;
        String reason = ended
                ? "The JVM ended with status " + jvm.status()
                : "It had not ended after " + Text.count(timeoutFor(state).toSeconds(), "second");
        Optional<Running> running = state.running();
        if (running.isEmpty()) {
            return new Result(verdict, 0, "the suite's JVM, outside any test", reason, "", "");
        }
        Running node = running.get();
        if (node.isTest()) {
            return new Result(verdict, 0, node.name(), reason, node.id(), "");
        }
        return endedSomeTest
                ? new Result(verdict, 0, "between the tests of " + node.name(), reason, "", "")
                : new Result(verdict, 0, node.name(), reason + ". Its other tests did not run", node.id(), "");
    }
}
