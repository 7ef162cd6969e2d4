package dev.verbena.verbs;

/** The optional features of a device. Using one that the device lacks throws {@link UnsupportedOperationException}. */
public enum Capability {
    /** Send with Invalidate: a Send can revoke one of its receiver's grants. */
    REMOTE_INVALIDATION,
    /** Queue pairs can share a receive queue. */
    SHARED_RECEIVE_QUEUE,
    /** A completion queue can be resized. */
    COMPLETION_QUEUE_RESIZE,
    /** The counters of the device and its queue pairs count messages and bytes. */
    TRAFFIC_COUNTERS,
    /** Keys are random, so that a peer cannot guess one from earlier ones. An adapter's mostly count up. */
    RANDOM_KEYS,
    /**
     * A grant is a memory window. Without this it is a memory registration, which costs more and is valid for the whole
     * protection domain.
     */
    MEMORY_WINDOWS,
    /**
     * When the responder rejects a request, the requester's failure names the request, and the responder's gives the
     * reason.
     */
    DETAILED_FAILURES,
    /** A Send or Write can carry 32 bits for the peer's completion. */
    IMMEDIATE_DATA,
    /** Fetch-and-add and compare-and-swap. */
    ATOMICS,
    /** Queue pairs for unreliable datagrams, and address handles. */
    DATAGRAMS,
    /** Packets are retransmitted after a loss or an RNR NAK, as {@link Retries} says. */
    RETRIES,
    /** Queue pairs can be {@linkplain QueuePair#modify connected manually}. */
    MANUAL_CONNECTION,
    /** Connecting to a {@link ServiceAddress}, and {@linkplain Device#listenOnService listening} on one. */
    SERVICE_IDS,
    /**
     * Management datagrams can be {@linkplain Device#askManagement sent} and {@linkplain Device#serveManagement
     * served}.
     */
    MANAGEMENT_DATAGRAMS,
    /** The device can {@linkplain DeviceOptions#withCapture record its traffic}. */
    CAPTURE
}
