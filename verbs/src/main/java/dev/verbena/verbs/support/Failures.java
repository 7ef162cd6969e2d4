package dev.verbena.verbs.support;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Locale;

/** Failures and message fragments that the API and all providers share. */
public final class Failures {
    private Failures() {}

    /** The exception for a wait or a poll on a closed resource. */
    public static RdmaException closed(String what) {
        return Failure.of(Cause.CLOSED, "The " + what + " is closed").toException();
    }

    /** The system would not make a socket, which nearly always means that the process is out of descriptors. */
    public static Failure noSocket(String summary, IOException error) {
        return Failure.of(Cause.RESOURCE_LIMIT, summary, systemSaid(error))
                .withAdvice("Check 'ulimit -n', and raise it.");
    }

    /** A device has one address, and so speaks one version of IP. */
    public static Failure otherIpVersion(String summary, InetAddress device, InetAddress peer) {
        String fact = "The device's address, " + Addresses.format(device) + ", and the peer's, "
                + Addresses.format(peer) + ", are not of one IP version.";
        return Failure.of(Cause.BAD_ADDRESS_CONFIG, summary, fact)
                .withAdvice(
                        "Check how the device was opened: Device.toward(peer) chooses an address of the peer's version.");
    }

    /** Quotes the C library's text for an error. That text is translated, so it must never be matched. */
    public static String systemSaid(IOException error) {
        return "The system said: " + error.getMessage() + ".";
    }

    /** {@code RDMA write 17 to 192.0.2.7:7471 failed}. */
    public static String requestFailed(Opcode opcode, long id, String peer) {
        String request = switch (opcode) {
            case SEND -> "Send %d to %s";
            case WRITE -> "RDMA write %d to %s";
            case READ -> "RDMA read %d from %s";
            case FETCH_ADD -> "Fetch-and-add %d at %s";
            case COMPARE_SWAP -> "Compare-and-swap %d at %s";
            case RECEIVE, RECEIVE_WRITE -> "Receive %d from %s";
            case GRANT -> "Grant %d to %s";
            case REVOKE -> "Revocation %d for %s";
        };
        return String.format(Locale.ROOT, request, id, peer) + " failed";
    }

    /** {@code 64 bytes at 0x7f3a10000ff0 under key 0x5a01c3}. */
    public static String range(long length, long address, int key) {
        return bytes(length) + " at 0x" + Long.toHexString(address) + " under key " + key(key);
    }

    public static String key(int key) {
        return "0x" + Integer.toHexString(key);
    }

    public static String bytes(long count) {
        return count == 1 ? "1 byte" : count + " bytes";
    }

    public static void checkTakesReceives(QueuePair.State state) {
        if (state == QueuePair.State.CLOSED) {
            throw new ClosedResourceException("The queue pair is closed");
        }
    }

    public static void checkTakesSends(QueuePair.State state) {
        checkTakesReceives(state);
        if (state != QueuePair.State.READY_TO_SEND && state != QueuePair.State.ERROR) {
            throw new IllegalStateException(
                    "The queue pair is in state " + state + ", and takes only receives until it is connected");
        }
    }
}
