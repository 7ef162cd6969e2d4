package dev.verbena.testkit.check;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The failures and the program's mistakes on a fabric, and the causes that are expected. Its lock is innermost. */
public final class FailureLog {
    private static final int MAX_FAULTS = 1000;
    private static final int MAX_SHOWN = 20;
    private static final Pattern LIBRARY_CLASS =
            Pattern.compile("(java|jdk|dev\\.verbena\\.(verbs|soft|testkit\\.(check|inject)))\\..*");

    private record HostFailure(String host, Failure failure) {}

    private final ProgressLock lock = new ProgressLock();
    private final List<Failure> faults = new ArrayList<>();
    private final Map<Cause, HostFailure> firstByCause = new LinkedHashMap<>();
    private final Set<Cause> expected = EnumSet.noneOf(Cause.class);
    private final Map<String, @Nullable Throwable> mistakes = new LinkedHashMap<>();
    private boolean truncated;

    public void addEvent(String host, AsyncEvent.Kind kind, @Nullable Failure failure) {
        try (var _ = lock.hold()) {
            if (failure == null || EventSink.repeatsFailure(kind) || failure.cause() == Cause.DISCONNECTED) {
                return;
            }
            if (faults.size() < MAX_FAULTS) {
                faults.add(failure);
            }
            // A failed connect throws an exception, so the test cannot overlook it.
            if (kind != AsyncEvent.Kind.CONNECT_ERROR) {
                firstByCause.putIfAbsent(failure.cause(), new HostFailure(host, failure));
            }
        }
    }

    public List<Failure> faults() {
        try (var _ = lock.hold()) {
            return List.copyOf(faults);
        }
    }

    public void expect(Cause... causes) {
        try (var _ = lock.hold()) {
            expected.addAll(List.of(causes));
        }
    }

    /** Expects a cause, and the ways in which the other end sees a connection break. */
    public void expectLossOfPeer(Cause cause) {
        expect(cause, Cause.PEER_FAILED, Cause.PEER_UNREACHABLE, Cause.TRUNCATED_FRAME);
    }

    /** Adds a mistake of the program's, with the stack of the call that made it. */
    public void addMistake(String mistake, @Nullable Throwable place) {
        try (var _ = lock.hold()) {
            keep(mistake + (place == null ? "." : ".\n  " + place.getMessage() + ": " + trimToCaller(place)), place);
        }
    }

    /** Adds an error that a progress thread caught, with its whole stack. */
    public void addThreadError(String host, Throwable error) {
        try (var _ = lock.hold()) {
            keep("The progress thread on " + host + " met an error: " + error, error);
        }
    }

    private void keep(String line, @Nullable Throwable place) {
        if (mistakes.size() < MAX_SHOWN) {
            mistakes.putIfAbsent(line, place);
        } else {
            truncated |= !mistakes.containsKey(line);
        }
    }

    /** Removes the library's frames from the top of the stack, and returns the first that is left. */
    private static String trimToCaller(Throwable place) {
        StackTraceElement[] frames = Stream.of(place.getStackTrace())
                .dropWhile(frame -> LIBRARY_CLASS.matcher(frame.getClassName()).matches())
                .toArray(StackTraceElement[]::new);
        place.setStackTrace(frames);
        return frames.length == 0 ? "unknown" : frames[0].toString();
    }

    /** The error that fails the test, if anything does. {@code options} describes the fabric. */
    public Optional<AssertionError> toError(String options) {
        try (var _ = lock.hold()) {
            List<String> lines = new ArrayList<>();
            firstByCause.values().stream()
                    .filter(first -> !expected.contains(first.failure().cause()))
                    .forEach(first -> lines.add(
                            "A fault on " + first.host() + " was not expected. If it is meant, call expect(Cause."
                                    + first.failure().cause().name() + ").\n"
                                    + first.failure().toString().indent(2).stripTrailing()));
            lines.addAll(mistakes.keySet());
            if (lines.isEmpty()) {
                return Optional.empty();
            }
            AssertionError error = new AssertionError("On the fabric (" + options + "):\n" + String.join("\n", lines)
                    + (truncated ? "\nThere are more." : ""));
            mistakes.values().stream().filter(Objects::nonNull).forEach(error::addSuppressed);
            return Optional.of(error);
        }
    }
}
