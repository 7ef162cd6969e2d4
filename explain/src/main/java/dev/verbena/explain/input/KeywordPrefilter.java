package dev.verbena.explain.input;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.function.Supplier;

/**
 * Passes on only the lines of a large log that are near a keyword. The other lines are only counted: they are never
 * decoded, and nothing is allocated for them. The start of a log is always passed on.
 */
public final class KeywordPrefilter {
    /** How many bytes at the start of a log are passed on without filtering. */
    public static final int HEAD_BYTES = 1 << 18;

    private static final int BLOCK_BYTES = 1 << 13;
    private static final int BLOCKS_AFTER_KEYWORD = 2;
    private static final int WINDOW_BYTES = 1 << 18;
    private static final int OVERLAP_BYTES = 64;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final Supplier<AhoCorasick> keywords;
    private final LineSplitter splitter;

    /** Holds the last block of the previous window, followed by the current window. */
    private final byte[] buffer = new byte[BLOCK_BYTES + WINDOW_BYTES];

    private int blocksToPass = HEAD_BYTES / BLOCK_BYTES;
    private boolean previousWasSkipped;

    private KeywordPrefilter(Supplier<AhoCorasick> keywords, LineSink sink) {
        this.keywords = keywords;
        splitter = new LineSplitter(sink);
    }

    /** Reads the whole log. The automaton is asked for only if the log is long enough to need it. */
    public static void filter(LogInput log, Supplier<AhoCorasick> keywords, LineSink sink) throws IOException {
        new KeywordPrefilter(keywords, sink).filter(log);
    }

    private void filter(LogInput log) throws IOException {
        int length;
        do {
            System.arraycopy(buffer, WINDOW_BYTES, buffer, 0, BLOCK_BYTES);
            length = log.fill(buffer, BLOCK_BYTES);
            for (int from = BLOCK_BYTES; from < BLOCK_BYTES + length; from += BLOCK_BYTES) {
                filterBlock(from, Math.min(from + BLOCK_BYTES, BLOCK_BYTES + length));
            }
        } while (length == WINDOW_BYTES);
        splitter.skip(0);
    }

    private void filterBlock(int from, int to) {
        if (blocksToPass <= BLOCKS_AFTER_KEYWORD
                && (to - from < BLOCK_BYTES || keywords.get().occursIn(buffer, from - OVERLAP_BYTES, to))) {
            blocksToPass = BLOCKS_AFTER_KEYWORD + 1;
        }
        if (blocksToPass == 0) {
            splitter.skip(lineFeeds(from));
            previousWasSkipped = true;
            return;
        }
        if (previousWasSkipped) {
            splitter.skip(-lineFeeds(from - BLOCK_BYTES));
            splitter.take(buffer, from - BLOCK_BYTES, from);
        }
        splitter.take(buffer, from, to);
        previousWasSkipped = false;
        blocksToPass--;
    }

    /** Counts the line feeds in a block, eight bytes at a time. */
    private int lineFeeds(int block) {
        long low = 0x7f7f7f7f7f7f7f7fL;
        int count = 0;
        for (int i = block; i < block + BLOCK_BYTES; i += Long.BYTES) {
            long zeroAtFeeds = (long) WORDS.get(buffer, i) ^ 0x0a0a0a0a0a0a0a0aL;
            count += Long.bitCount(~(((zeroAtFeeds & low) + low) | zeroAtFeeds | low));
        }
        return count;
    }
}
