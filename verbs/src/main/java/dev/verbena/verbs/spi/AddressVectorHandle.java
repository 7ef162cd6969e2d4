package dev.verbena.verbs.spi;

/** An address handle. */
public interface AddressVectorHandle {
    void close();
}
