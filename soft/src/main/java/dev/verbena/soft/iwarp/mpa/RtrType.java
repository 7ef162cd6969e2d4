package dev.verbena.soft.iwarp.mpa;

/**
 * The zero-length messages that an initiator can send as its ready-to-receive (RTR) message (RFC 6581 §9.2), best
 * first.
 */
public enum RtrType {
    WRITE(0x8000),
    READ(0x4000),
    SEND(0x4000_0000);

    /** Its flag in the word that also holds the read depths. */
    final int flag;

    RtrType(int flag) {
        this.flag = flag;
    }
}
