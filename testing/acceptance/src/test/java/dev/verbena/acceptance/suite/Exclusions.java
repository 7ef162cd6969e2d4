package dev.verbena.acceptance.suite;

import java.util.Set;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Leaves out the tests that ended in an earlier JVM, and those that the host cannot run. A discovery filter could not do
 * the first, since the cases of a parameterized test exist only once it runs.
 */
public final class Exclusions implements ExecutionCondition {
    private static final String SKIP = "verbena.suite.skip.";

    // JUnit makes the instance, so the launcher cannot pass it anything.
    private static volatile Set<String> ended = Set.of();

    /** The JVM's flag that makes {@link SuiteLauncher} report {@code Class.method} as skipped. */
    public static String skipFlag(String test, String reason) {
        return "-D" + SKIP + test + "=" + reason;
    }

    static void leaveOut(Set<String> ids) {
        ended = ids;
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        if (ended.contains(context.getUniqueId())) {
            return ConditionEvaluationResult.disabled("It ended in an earlier JVM");
        }
        return context.getTestMethod()
                .map(method -> context.getRequiredTestClass().getSimpleName() + "." + method.getName())
                .map(test -> System.getProperty(SKIP + test))
                .map(ConditionEvaluationResult::disabled)
                .orElseGet(() -> ConditionEvaluationResult.enabled("It is not excluded"));
    }
}
