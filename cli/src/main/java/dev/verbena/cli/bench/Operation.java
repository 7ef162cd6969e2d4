package dev.verbena.cli.bench;

/** The verb that is measured. */
public enum Operation {
    SEND,
    WRITE,
    READ
}
