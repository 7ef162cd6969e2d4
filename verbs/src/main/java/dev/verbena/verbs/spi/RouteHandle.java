package dev.verbena.verbs.spi;

/** An address handle. */
public interface RouteHandle {
    void close();
}
