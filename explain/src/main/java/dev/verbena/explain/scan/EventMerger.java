package dev.verbena.explain.scan;

import dev.verbena.explain.codes.FaultCodes;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.input.AhoCorasick;
import dev.verbena.explain.text.LogChunk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds all the matches in a chunk, and merges the overlapping and adjacent ones into one event for each message. */
final class EventMerger {
    /** The largest gap between two matches that belong to the same message. */
    private static final int MAX_GAP_CHARS = 100;

    private static final int MAX_DETAIL_GAP_CHARS = 220;
    private static final Comparator<LogEvent> IN_ORDER =
            Comparator.<LogEvent>comparingInt(event -> event.start()).thenComparingInt(event -> -event.end());

    private final LogChunk chunk;
    private final List<LogEvent> events = new ArrayList<>();

    /** How much of the text was recognised. The reader uses it to choose between two ways of joining wrapped lines. */
    private final int recognisedLetters;

    EventMerger(LogChunk chunk) {
        this.chunk = chunk;
        List<LogEvent> matches = FormatIndex.ALL.findAll(chunk);
        matches.sort(IN_ORDER);
        List<LogEvent> details = new ArrayList<>();
        List<LogEvent> disjoint = new ArrayList<>();
        for (LogEvent match : matches) {
            keepBetter(match.role() == EventRole.DETAIL ? details : disjoint, match);
        }
        recognisedLetters = Stream.concat(disjoint.stream(), details.stream())
                .mapToInt(this::lettersIn)
                .sum();
        disjoint.forEach(this::mergeOrAdd);
        attach(details);
    }

    LogChunk chunk() {
        return chunk;
    }

    /** Returns one event for each message, in the order of the text. */
    List<LogEvent> events() {
        return Collections.unmodifiableList(events);
    }

    int recognisedLetters() {
        return recognisedLetters;
    }

    private int lettersIn(LogEvent event) {
        int letters = event.codes().errno() == null ? 0 : 1;
        for (int i = event.start(); i < event.endWithDump(); i++) {
            letters += AhoCorasick.isLetterOrDigit(chunk.text().charAt(i)) ? 1 : 0;
        }
        return letters;
    }

    private static void keepBetter(List<LogEvent> kept, LogEvent match) {
        if (kept.isEmpty() || kept.getLast().end() <= match.start()) {
            kept.add(match);
            return;
        }
        LogEvent last = kept.getLast();
        int bySpecificity = match.specificity().compareTo(last.specificity());
        if (bySpecificity > 0 || (bySpecificity == 0 && match.end() - match.start() > last.end() - last.start())) {
            kept.set(kept.size() - 1, match);
        }
    }

    private void mergeOrAdd(LogEvent next) {
        LogEvent last = events.isEmpty() ? null : events.getLast();
        if (last != null
                && next.start() < last.descriptionEnd()
                && next.specificity() != LogEvent.Specificity.PROGRAM_SPECIFIC) {
            return;
        }
        if (last == null
                || !last.role().canOpenIncident()
                || !next.role().canOpenIncident()
                || last.format().equals(next.format())
                || last.isCrash()
                || next.isCrash()
                || !inSameMessage(last, next, MAX_GAP_CHARS)) {
            events.add(next);
        } else if (last.codes().isConsistentWith(next.codes()) && sameCode(last.codes(), next.codes())) {
            last.merge(next);
        } else if (last.specificity() == LogEvent.Specificity.BARE_NUMBER
                && next.specificity() != last.specificity()
                && next.start() - last.end() < 4) {
            // A description is trusted over a bare number, which may use the adapter's own numbering.
            events.set(events.size() - 1, next);
        } else {
            events.add(next);
        }
    }

    private static boolean sameCode(FaultCodes one, FaultCodes other) {
        return (one.status() != null && other.status() != null)
                || (one.asyncEvent() != null && other.asyncEvent() != null)
                || (one.cmEvent() != null && other.cmEvent() != null)
                || (one.call() != null && other.call() != null);
    }

    /**
     * Attaches each detail to the message that it is part of. A detail with no such message stays an event of its own,
     * which the analysis may use.
     */
    private void attach(List<LogEvent> details) {
        List<LogEvent> loose = new ArrayList<>();
        int following = 0;
        for (LogEvent detail : details) {
            while (following < events.size() && events.get(following).start() <= detail.start()) {
                following++;
            }
            LogEvent before = following > 0 && inSameMessage(events.get(following - 1), detail, MAX_DETAIL_GAP_CHARS)
                    ? events.get(following - 1)
                    : null;
            LogEvent after =
                    following < events.size() && inSameMessage(detail, events.get(following), MAX_DETAIL_GAP_CHARS)
                            ? events.get(following)
                            : null;
            boolean leadsItsLine = after != null
                    && (before == null || row(before.end() - 1) != row(detail.start()))
                    && row(detail.start()) == row(after.start())
                    && (before == null
                            || !before.codes().lacksDetailsOf(detail.codes())
                            || chunk.rows().get(row(detail.start())).width() > 100);
            LogEvent owner = before == null
                            || leadsItsLine
                            || (after != null
                                    && !before.codes().lacksDetailsOf(detail.codes())
                                    && detail.start() >= before.end())
                    ? after
                    : before;
            if (owner == null) {
                loose.add(detail);
            } else {
                owner.attachDetail(detail);
            }
        }
        events.addAll(loose);
        events.sort(IN_ORDER);
    }

    private boolean inSameMessage(LogEvent first, LogEvent second, int within) {
        return second.start() - first.end() <= within && chunk.messageEnd(first.end()) >= second.start();
    }

    private int row(int offset) {
        return chunk.rowAt(offset);
    }
}
