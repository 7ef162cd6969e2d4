package dev.verbena.explain.analysis;

import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.text.LogTime;
import java.util.OptionalDouble;

/** Measures the distance between two events: in seconds if their timestamps can be compared, and otherwise in lines. */
final class EventDistance {
    private EventDistance() {}

    /**
     * Returns the time from the first event to the second, if they share a clock. The uptimes of two hosts cannot be
     * compared.
     */
    static OptionalDouble seconds(LogEvent from, LogEvent to) {
        LogTime start = from.time();
        LogTime end = to.time();
        if (start == null
                || end == null
                || start.clock() != end.clock()
                || (start.clock() == LogTime.Clock.UPTIME && (!sameFile(from, to) || onOtherHosts(from, to)))) {
            return OptionalDouble.empty();
        }
        return OptionalDouble.of(end.seconds() - start.seconds());
    }

    /**
     * Whether two events are close. Events in different files with no common clock count as close, because the user
     * gave the files together.
     */
    static boolean within(LogEvent from, LogEvent to, double seconds, long lines) {
        OptionalDouble time = seconds(from, to);
        return time.isPresent()
                ? Math.abs(time.getAsDouble()) <= seconds
                : !sameFile(from, to) || linesBetween(from, to) <= lines;
    }

    static long linesBetween(LogEvent one, LogEvent other) {
        return Math.max(other.line().number() - one.lastLine(), one.line().number() - other.lastLine());
    }

    static boolean sameFile(LogEvent one, LogEvent other) {
        return one.line().file().equals(other.line().file());
    }

    /** Whether the events come from different hosts. If a host name is missing, each file counts as one host. */
    static boolean onOtherHosts(LogEvent one, LogEvent other) {
        return (one.host().isEmpty() || other.host().isEmpty())
                ? !sameFile(one, other)
                : !one.host().equals(other.host());
    }

    /** Returns {@code line 12}, or {@code file:12} if the event is not in the same file as {@code from}. */
    static String place(LogEvent event, LogEvent from) {
        return (sameFile(event, from) ? "line " : event.line().file() + ":")
                + event.line().number();
    }

    static String duration(double seconds) {
        if (seconds < 1) {
            return seconds < 0.001 ? "under 1 ms" : Math.round(seconds * 1000) + " ms";
        }
        return seconds < 7200 ? (long) seconds + " s" : Math.round(seconds / 3600) + " h";
    }
}
