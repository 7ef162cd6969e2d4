package dev.verbena.acceptance.adapter;

/** A signal, such as Ctrl-C's, has asked the run to stop. */
final class StoppedException extends Exception {
    private static final long serialVersionUID = 1;
}
