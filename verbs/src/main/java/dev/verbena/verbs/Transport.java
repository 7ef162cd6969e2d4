package dev.verbena.verbs;

/** The protocol that a device speaks. Both ends of a connection speak the same one. */
public enum Transport {
    IWARP,
    ROCE,
    INFINIBAND
}
