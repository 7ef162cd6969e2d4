package dev.verbena.explain;

/** A line of a log. Immutable. It may gain methods, so do not implement it. */
public interface LogLine {
    String file();

    /** Returns the line's number in the original file, counted from 1. */
    long number();

    /** Returns the line's text, which contains no control characters. */
    String text();
}
