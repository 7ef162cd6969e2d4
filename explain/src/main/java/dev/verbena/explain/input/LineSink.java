package dev.verbena.explain.input;

/** Receives the lines of a log that are to be parsed. */
public interface LineSink {
    void accept(RawLine line);

    /** Lines were skipped here, or the log has ended. */
    void gap();
}
