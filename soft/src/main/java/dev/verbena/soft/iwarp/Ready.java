package dev.verbena.soft.iwarp;

/** The messages of no bytes with which a caller can say that it is ready to receive (RFC 6581 §9.2), best first. */
enum Ready {
    WRITE(0x8000),
    READ(0x4000),
    SEND(0x4000_0000);

    /** Its flag in the word that also holds the read depths. */
    final int flag;

    Ready(int flag) {
        this.flag = flag;
    }
}
