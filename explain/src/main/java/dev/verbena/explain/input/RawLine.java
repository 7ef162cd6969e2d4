package dev.verbena.explain.input;

/** A line of a log, or a piece of a very long line, with its number in the original file. */
public record RawLine(long number, String text) {}
