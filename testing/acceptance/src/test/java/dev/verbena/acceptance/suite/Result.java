package dev.verbena.acceptance.suite;

import java.util.Locale;

/**
 * How one test ended. A class that fails or is skipped as a whole has a result too.
 *
 * @param name {@code Class.method}, with the arguments if it has any
 * @param reason one line, which is empty for a pass
 * @param id JUnit's unique ID, or empty if no test is to blame
 * @param trace the stack trace of a failure
 */
public record Result(Verdict verdict, long millis, String name, String reason, String id, String trace) {
    public enum Verdict {
        PASSED,
        SKIPPED,
        FAILED,
        CRASHED,
        HUNG;

        public boolean isFailure() {
            return this != PASSED && this != SKIPPED;
        }

        /** Failures are in capitals, so that they stand out in a list. */
        public String word() {
            return isFailure() ? name() : name().toLowerCase(Locale.ROOT);
        }
    }
}
