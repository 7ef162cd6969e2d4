package dev.verbena.explain.scan;

import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.text.LogChunk;
import dev.verbena.explain.text.QuotedLine;
import dev.verbena.explain.text.TextRow;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Keeps lines to show as context: all of a short chunk, and in a long chunk those around its events. */
final class LogExcerpt {
    private static final int MAX_LINES = 5_000;
    private static final int MAX_LINE_CHARS = 1_000;
    private static final int SHORT_CHUNK_ROWS = 700;
    private static final int CONTEXT = 4;

    private final Set<QuotedLine> lines = new LinkedHashSet<>();

    List<QuotedLine> lines() {
        return List.copyOf(lines);
    }

    void add(String file, LogChunk chunk, List<LogEvent> events) {
        List<TextRow> rows = chunk.rows();
        BitSet wanted = new BitSet();
        wanted.set(0, rows.size() <= SHORT_CHUNK_ROWS ? rows.size() : 0);
        for (LogEvent event : events) {
            int last = chunk.rowAt(event.endWithDump());
            wanted.set(Math.max(0, chunk.rowAt(event.start()) - CONTEXT), Math.min(rows.size(), last + CONTEXT + 1));
        }
        for (int i = wanted.nextSetBit(0); i >= 0 && lines.size() < MAX_LINES; i = wanted.nextSetBit(i + 1)) {
            String text = rows.get(i).whole();
            lines.add(new QuotedLine(
                    file,
                    rows.get(i).number(),
                    text.length() > MAX_LINE_CHARS ? text.substring(0, MAX_LINE_CHARS) + "..." : text));
        }
    }
}
