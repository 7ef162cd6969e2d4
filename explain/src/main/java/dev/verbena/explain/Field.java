package dev.verbena.explain;

/** One decoded value. Immutable. It may gain methods, so do not implement it. */
public interface Field {
    /** Returns the value's name, such as {@code status}. */
    String name();

    /** Returns the value, such as {@code 12 RETRY_EXC_ERR}. */
    String value();

    /** Returns what the value means, or an empty string. */
    String meaning();
}
