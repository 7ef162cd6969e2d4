package dev.verbena.soft.engine;

/** What is counted. In lower case, these are the names that users see. */
public enum Counter {
    SENDS_SENT,
    WRITES_SENT,
    READS_SENT,
    SENDS_RECEIVED,
    WRITES_RECEIVED,
    READS_RECEIVED,
    BYTES_SENT,
    BYTES_RECEIVED,
    FRAMES_SENT,
    FRAMES_RECEIVED,
    REQUESTS_FLUSHED,
    CRC_ERRORS,
    TERMINATES_SENT,
    TERMINATES_RECEIVED,
    FAULTS,
    CONNECTIONS_ESTABLISHED,
    CONNECTS_FAILED,
    CALLERS_DROPPED,
    QUEUE_OVERRUNS
}
