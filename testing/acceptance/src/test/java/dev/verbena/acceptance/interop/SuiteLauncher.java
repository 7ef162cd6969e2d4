package dev.verbena.acceptance.interop;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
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
 * Runs the contract suite where there is no Maven, and writes a line as each test ends, so that a crash loses nothing.
 * A line holds the result, the milliseconds, the name and the reason, with tabs between them.
 */
public final class SuiteLauncher implements TestExecutionListener {
    static final String PASSED = "passed";
    static final String SKIPPED = "skipped";

    private static final String SUITE = "dev.verbena.acceptance.contract";

    private final PrintWriter report;
    private long started;

    private SuiteLauncher(PrintWriter report) {
        this.report = report;
    }

    /** Takes the report's path, and a pattern that picks tests by {@code Class.method}. */
    public static void main(String[] arguments) throws IOException {
        Pattern wanted = Pattern.compile(arguments[1]);
        PostDiscoveryFilter filter = test -> FilterResult.includedIf(test.getSource()
                .map(source -> !(source instanceof MethodSource method)
                        || wanted.matcher(nameOf(method)).find())
                .orElse(true));
        try (PrintWriter report = new PrintWriter(arguments[0], StandardCharsets.UTF_8)) {
            LauncherFactory.create()
                    .execute(
                            LauncherDiscoveryRequestBuilder.request()
                                    .selectors(DiscoverySelectors.selectPackage(SUITE))
                                    .filters(EngineFilter.includeEngines("junit-jupiter"), filter)
                                    .configurationParameter("junit.jupiter.execution.timeout.default", "120s")
                                    .configurationParameter("junit.jupiter.params.displayname.default", "{arguments}")
                                    .build(),
                            new SuiteLauncher(report));
        }
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        started = System.nanoTime();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        write(SKIPPED, test, reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (thrown == null) {
            if (test.isTest()) {
                write(PASSED, test, "");
            }
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            write(SKIPPED, test, thrown.getMessage().replace("Assumption failed: ", ""));
        } else {
            write("FAILED", test, describe(thrown));
        }
    }

    private void write(String result, TestIdentifier test, String reason) {
        String name = test.getDisplayName();
        if (test.getSource().orElse(null) instanceof MethodSource method) {
            name = name.startsWith(method.getMethodName()) ? nameOf(method) : nameOf(method) + "(" + name + ")";
        }
        String millis = Long.toString((System.nanoTime() - started) / 1_000_000);
        report.println(String.join("\t", result, millis, name, reason.replaceAll("\\s+", " ")));
        report.flush();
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
