package dev.verbena.verbs;

import java.util.Locale;

/** The catalogue of reasons for which RDMA fails. The {@linkplain #id ids} are stable. */
public enum Cause {
    PEER_UNREACHABLE(
            "No answer: the path, GID, MTU or flow control is wrong, or the peer died",
            "Check that the peer is running, and the path to it: routes, firewalls and the MTU."),
    NO_RECEIVE_POSTED(
            "A message came and no receive was waiting",
            "Check that the receiver posts a receive before each message is sent, the first ones before it connects"
                    + " or accepts."),
    BAD_LOCAL_BUFFER(
            "A local key, range, right or DMA address is wrong",
            "Check that the region and its memory stay open until the request completes."),
    BAD_REMOTE_BUFFER(
            "A remote key, range or right is wrong",
            "Check the length that the peer advertised, and that it has not closed the region."),
    MESSAGE_TOO_LONG(
            "Longer than the receive, the port or the datagram allows",
            "Check that both ends agree on the size of the longest message."),
    MALFORMED_WORK_REQUEST(
            "The adapter or the peer could not make sense of the request",
            "Check the request against what the device and the peer support."),
    PEER_FAILED("The responder failed on its own side", "Check the peer's log: the fault is there."),
    FLUSHED_ONLY(
            "Only consequences are in sight; the fault is elsewhere",
            "Check for an earlier error, on this host and on the peer."),
    MEMLOCK_LIMIT(
            "The limit on locked memory was reached",
            "Check 'ulimit -l' in the process's own environment, and raise it."),
    RESOURCE_LIMIT(
            "A limit of the host or the device was reached",
            "Check for resources that are never closed, then raise the limit."),
    BAD_ADDRESS_CONFIG(
            "The GID index, a route or address resolution is wrong",
            "Check the host's addresses and routes with 'ip address' and 'ip route get'."),
    CONNECTION_REJECTED(
            "Nobody listens, or the listener said no", "Check the address and the port, and the listener's log."),
    LINK_DOWN("The port is down", "Check the cable, the switch port and the state of the interface."),
    QUEUE_OVERRUN(
            "A queue was given more than it can hold",
            "Check that the completion queue has room for every request of every queue pair that uses it."),
    DEVICE_FAULT("The adapter or its firmware failed", "Check the kernel log, and the firmware's version."),
    DRIVER_BUG("The RDMA software itself went wrong", "Check for a newer version, and report this with the full log."),
    NO_DEVICE("No RDMA device or provider was found", "Check what 'verbena devices' prints."),
    BAD_CRC(
            "A frame was damaged on its way",
            "Check the links and middleboxes on the path, and that the sender leaves its buffers alone until they"
                    + " complete."),
    TRUNCATED_FRAME(
            "The stream ended in the middle of a frame",
            "Check whether the peer's process died, or something on the path cut the connection."),
    PROTOCOL_VIOLATION(
            "One end broke the rules of the protocol",
            "Check a capture of the connection: one end, or something between them, is at fault."),
    INCOMPATIBLE_PEER(
            "The other end speaks another protocol, or needs a feature that this end lacks",
            "Check that both ends use the same transport and port, and the peer's driver settings."),
    ADDRESS_IN_USE("Something else holds the port", "Check who holds it with 'ss -lp', or choose another port."),
    DISCONNECTED("One end closed the connection", "Check the log of the end that closed, if that was not expected."),
    TIMED_OUT("A wait reached its deadline", "Check that the peer does its part, or allow more time."),
    CLOSED("This side had closed what it then used", "Check the order in which resources are closed.");

    private final String meaning;
    private final String advice;

    Cause(String meaning, String advice) {
        this.meaning = meaning;
        this.advice = advice;
    }

    /** The name in messages and JSON, such as {@code bad-remote-buffer}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String meaning() {
        return meaning;
    }

    /** What to check, when nothing more is known. */
    public String advice() {
        return advice;
    }
}
