package dev.verbena.soft.roce.port;

import dev.verbena.soft.net.DatagramPort;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;

/**
 * The traffic class of a port's socket. The JDK cannot mark single datagrams, so the devices at an address that name a
 * class must name the same one, and the others send with it too. The lock of {@link RocePorts} guards the changes.
 */
final class SharedTrafficClass {
    private static final System.Logger LOG = System.getLogger(SharedTrafficClass.class.getName());

    private final DatagramPort socket;
    private volatile int value;

    /** The open devices that have named the class. */
    private int claims;

    SharedTrafficClass(DatagramPort socket) {
        this.socket = socket;
    }

    int value() {
        return value;
    }

    void claim(int wanted) throws IOException {
        if (claims == 0) {
            socket.setTrafficClass(wanted);
            value = wanted;
        } else if (wanted != value) {
            throw Failure.of(
                            Cause.ADDRESS_IN_USE,
                            "Opening a RoCE device at "
                                    + Addresses.format(socket.address().getAddress()) + " failed",
                            "It is to have traffic class %d, and another device of this process has %d at that address."
                                    .formatted(wanted, value),
                            "The devices at one address share a UDP socket, which has one class.")
                    .withAdvice("Give the devices the same traffic class, or an address each.")
                    .toException();
        }
        claims++;
    }

    void release() {
        if (--claims == 0) {
            try {
                socket.setTrafficClass(0);
                value = 0;
            } catch (IOException e) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "A RoCE socket keeps traffic class " + value + ": " + e.getMessage());
            }
        }
    }
}
