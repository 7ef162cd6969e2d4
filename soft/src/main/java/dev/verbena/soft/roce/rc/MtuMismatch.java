package dev.verbena.soft.roce.rc;

/** The evidence that a connection's path MTU is too large, and the one to try in its place. */
public record MtuMismatch(String fact, int mtuToTry) {}
