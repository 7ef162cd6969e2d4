package dev.verbena.explain.text;

/** Text quoted from a log, with its file and line number. The API reports it as a {@code LogLine}. */
public record QuotedLine(String file, long number, String text) {}
