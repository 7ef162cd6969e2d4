package dev.verbena.soft.roce;

/** The evidence that a connection's path MTU is too large, and the one to try in its place. */
record MtuMismatch(String fact, int mtuToTry) {}
