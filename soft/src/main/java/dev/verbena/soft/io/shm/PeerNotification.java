package dev.verbena.soft.io.shm;

/** The one-byte messages on a connection's socket. Each is sent as its ordinal, which {@link ShmHello}'s version covers. */
enum PeerNotification {
    DOORBELL,
    FIN,
    RESET,

    /** The sender has made an extension for the ring that it writes. */
    EXTENSION_OFFERED,
    EXTENSION_MAPPED,
    EXTENSION_DECLINED,

    /** The sender has stopped using its extension, and every record in it has been read. */
    EXTENSION_RELEASED;

    private static final PeerNotification[] ALL = values();

    @SuppressWarnings("EnumOrdinal")
    byte code() {
        return (byte) ordinal();
    }

    /** An unknown code counts as a doorbell, which does no harm. */
    static PeerNotification of(byte code) {
        return code >= 0 && code < ALL.length ? ALL[code] : DOORBELL;
    }
}
