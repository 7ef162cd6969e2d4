package dev.verbena.cli.output;

import java.io.PrintWriter;
import java.util.Locale;

/** One line that redraws itself on a terminal, and is wiped at the end. Anywhere else it prints nothing. */
public final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 24;
    private static final long REDRAW_NANOS = 200_000_000;
    private static final String WIPE_REST = "\033[K";

    private final PrintWriter err;
    private final boolean shown;
    private long drawnAt = System.nanoTime() - REDRAW_NANOS;

    private ProgressBar(PrintWriter err, boolean shown) {
        this.err = err;
        this.shown = shown;
    }

    public static ProgressBar on(PrintWriter err) {
        return new ProgressBar(err, canBeShown());
    }

    /** Returns the text that erases the bar. Put it before any message that may be printed while a bar is shown. */
    public static String wipe() {
        return canBeShown() ? "\r" + WIPE_REST : "";
    }

    private static boolean canBeShown() {
        return Terminal.hasErrors() && !"dumb".equals(System.getenv("TERM"));
    }

    /** Whether it is worth making the text for {@link #draw}. */
    public boolean isDue(long nanoTime) {
        return shown && nanoTime - drawnAt >= REDRAW_NANOS;
    }

    /** A total of 0 or less is unknown, and leaves only the text. */
    public void draw(long done, long total, String text) {
        drawnAt = System.nanoTime();
        String bar = "";
        if (total > 0) {
            double part = Math.min(1, (double) done / total);
            int filled = (int) (part * WIDTH);
            bar = String.format(
                    Locale.ROOT, "[%s%s] %3d%%  ", "#".repeat(filled), ".".repeat(WIDTH - filled), (int) (100 * part));
        }
        show(bar + text);
    }

    private void show(String line) {
        if (shown) {
            err.print("\r" + line + WIPE_REST);
            err.flush();
        }
    }

    @Override
    public void close() {
        show("");
    }
}
