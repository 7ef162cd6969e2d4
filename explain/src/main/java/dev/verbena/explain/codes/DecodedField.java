package dev.verbena.explain.codes;

/** A value from a log, with its meaning, which may be empty. The API reports it as a {@code Field}. */
public record DecodedField(String name, String value, String meaning) {}
