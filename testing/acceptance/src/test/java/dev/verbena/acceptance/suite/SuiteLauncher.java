package dev.verbena.acceptance.suite;

import dev.verbena.acceptance.suite.Result.Verdict;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the contract suite where there is no Maven, and keeps a {@link Journal}. A test that already has a result there is
 * not run again, so a new JVM goes on where one crashed.
 */
public final class SuiteLauncher implements TestExecutionListener {
    /** The system property that names another package of tests than the contract suite. */
    public static final String PACKAGE = "verbena.suite.package";

    private static final String SUITE = "dev.verbena.acceptance.contract";

    private final Journal journal;
    private final Set<String> endedEarlier;
    private long started = System.nanoTime();

    private SuiteLauncher(Journal journal, Set<String> endedEarlier) {
        this.journal = journal;
        this.endedEarlier = endedEarlier;
    }

    /** Takes the journal's path, and a pattern that picks tests by {@code Class.method}. */
    public static void main(String[] arguments) throws IOException {
        Journal journal = new Journal(Path.of(arguments[0]));
        Set<String> ended = journal.read().endedIds();
        Exclusions.leaveOut(ended);
        Pattern wanted = Pattern.compile(arguments[1]);
        PostDiscoveryFilter filter = test -> FilterResult.includedIf(test.getSource()
                .map(source -> !(source instanceof MethodSource method)
                        || wanted.matcher(nameOf(method)).find())
                .orElse(true));
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectPackage(System.getProperty(PACKAGE, SUITE)))
                                .filters(EngineFilter.includeEngines("junit-jupiter"), filter)
                                .configurationParameter("junit.jupiter.execution.timeout.default", "120s")
                                .configurationParameter("junit.jupiter.params.displayname.default", "{arguments}")
                                .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true")
                                .configurationParameter(
                                        "junit.jupiter.extensions.autodetection.include", Exclusions.class.getName())
                                .build(),
                        new SuiteLauncher(journal, ended));
        journal.finished();
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        journal.started(new Journal.Running(nameOf(test), test.getUniqueId(), test.isTest()));
        started = System.nanoTime();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (!endedEarlier.contains(test.getUniqueId())) {
            started = System.nanoTime();
            write(Verdict.SKIPPED, test, reason, "");
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (thrown == null && test.isTest()) {
            write(Verdict.PASSED, test, "", "");
        } else if (thrown == null) {
            journal.containerEnded(test.getUniqueId());
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            String reason = Objects.toString(thrown.getMessage(), "It gave no reason");
            write(Verdict.SKIPPED, test, reason.replace("Assumption failed: ", ""), "");
        } else {
            StringWriter trace = new StringWriter();
            thrown.printStackTrace(new PrintWriter(trace));
            write(Verdict.FAILED, test, describe(thrown), trace.toString());
        }
    }

    private void write(Verdict verdict, TestIdentifier test, String reason, String trace) {
        long millis = (System.nanoTime() - started) / 1_000_000;
        journal.add(
                new Result(verdict, millis, nameOf(test), reason.replaceAll("\\s+", " "), test.getUniqueId(), trace));
    }

    private static String nameOf(TestIdentifier test) {
        String name = test.getDisplayName();
        if (test.getSource().orElse(null) instanceof MethodSource method) {
            return name.startsWith(method.getMethodName()) ? nameOf(method) : nameOf(method) + "(" + name + ")";
        }
        return name;
    }

    private static String nameOf(MethodSource method) {
        return method.getJavaClass().getSimpleName() + "." + method.getMethodName();
    }

    private static String describe(Throwable thrown) {
        String text = thrown.toString();
        List<String> frames = Stream.of(thrown.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.verbena"))
                .limit(6)
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                .toList();
        return text.substring(0, Math.min(text.length(), 700)) + " at " + frames
                + (thrown.getCause() == null ? "" : " caused by " + describe(thrown.getCause()));
    }
}
