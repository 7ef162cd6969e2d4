package dev.verbena.verbs;

/** The limits of a device. C name: the fields of {@code ibv_device_attr}. */
public enum Limit {
    /** Queue pairs open at once. */
    QUEUE_PAIRS,
    /** Requests in one queue. {@link #SEND_DEPTH} and {@link #SHARED_RECEIVE_DEPTH} may differ from it on an adapter. */
    QUEUE_DEPTH,
    /** Entries in one request's list. {@link #GATHER_ENTRIES} and {@link #SHARED_RECEIVE_ENTRIES} may differ from it on an adapter. */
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
    SERVICE_DATA_BYTES,
    /** Requests in one send queue. An adapter may allow fewer if they have long lists or inline data. */
    SEND_DEPTH,
    /** Entries in the gather list of a Send or Write. */
    GATHER_ENTRIES,
    /** Receives in one shared receive queue. */
    SHARED_RECEIVE_DEPTH,
    /** Entries in the scatter list of a receive in a shared receive queue. */
    SHARED_RECEIVE_ENTRIES,
    /** Bytes that one grant covers. */
    GRANT_BYTES
}
