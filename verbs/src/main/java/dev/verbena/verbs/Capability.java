package dev.verbena.verbs;

/** What not every device can do. Using one that the device lacks throws {@link UnsupportedOperationException}. */
public enum Capability {
    /** A Send can revoke one of its receiver's grants. */
    REMOTE_INVALIDATION,
    /** Queue pairs can share a receive queue. */
    SHARED_RECEIVE_QUEUE,
    /** A completion queue can be resized. */
    COMPLETION_QUEUE_RESIZE,
    /** The counters of the device and its queue pairs count messages and bytes. */
    TRAFFIC_COUNTERS,
    /** Keys are random, so that a peer cannot guess one from earlier ones. An adapter's mostly count up. */
    RANDOM_KEYS
}
