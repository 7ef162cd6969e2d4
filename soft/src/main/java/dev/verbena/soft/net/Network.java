package dev.verbena.soft.net;

import dev.verbena.soft.loop.ProgressGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * One device's access to a network: real sockets, or a simulation. A method that takes a group must be given one of
 * {@link #groups}, and needs that group's lock.
 */
public interface Network {
    /** The device's progress groups, in the order of their indexes. Needs no lock. */
    List<ProgressGroup> groups();

    /** What messages call its streams. */
    default String streamName() {
        return "TCP";
    }

    /** The traffic class that its streams are marked with, or 0 if they are not. */
    default int streamTrafficClass() {
        return 0;
    }

    /** Starts to connect. The stream turns writable when {@link ByteStream#finishConnect} has an answer. */
    ByteStream connect(ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException;

    /** Listens, and has the group run {@code onAcceptable} while connections wait to be accepted. */
    Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException;

    /** Binds a datagram port. Other devices may share it, so it stays open when the groups close. Needs no lock. */
    DatagramPort bind(InetSocketAddress address) throws IOException;

    /** Has the group run the handler while datagrams wait. The port must come from a network of the same class. */
    DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) throws IOException;
}
