package dev.verbena.verbs;

/** The limits of a device. C name: the fields of {@code ibv_device_attr}. */
public enum Limit {
    /** Queue pairs open at once. */
    QUEUE_PAIRS,
    /** Requests in one send or receive queue, shared or not. */
    QUEUE_DEPTH,
    /** Entries in the gather or scatter list of one request. */
    LIST_ENTRIES,
    /** Entries in the scatter list of a Read. */
    READ_LIST_ENTRIES,
    /** Bytes in an inline request. */
    INLINE_BYTES,
    /** Bytes in one message. */
    MESSAGE_BYTES,
    /** Reads in flight in each direction of a connection. */
    READ_DEPTH,
    /** Completions in one completion queue. */
    COMPLETIONS,
    /** Regions open at once. */
    REGIONS,
    /** Bytes in one region. */
    REGION_BYTES,
    /** Grants of one queue pair. */
    GRANTS,
    /** Bytes of private data in a connection request. */
    CONNECT_DATA_BYTES,
    /** Bytes of private data in the reply that accepts a connection request. */
    ACCEPT_DATA_BYTES,
    /** Bytes of private data in a rejection. */
    REJECT_DATA_BYTES,
    /** Bytes in one datagram. */
    DATAGRAM_BYTES,
    /** Bytes of private data in a connection request to a {@link ServiceAddress}. */
    SERVICE_DATA_BYTES
}
