package dev.verbena.soft.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A bound UDP port that never blocks. Any thread may use it, and several groups may watch it. */
public interface DatagramPort {
    /** One group's interest in the port. */
    interface Watch {
        /** Has the group run its handler soon, although no datagram may be waiting. Needs no lock. */
        void wake();

        /** Tells the group that its handler found work, so that it keeps looking here. */
        void noteWork();

        /** It may give up the group's lock meanwhile. */
        void close();
    }

    InetSocketAddress address();

    /** The longest IP packet that the port's interface carries now. */
    int interfaceMtu();

    /** The receive buffer that the system granted, as SO_RCVBUF is set: Linux reports twice this. */
    int receiveBufferBytes();

    /**
     * Whether the system would send what remains in the buffer now, unfragmented. It may send the datagram to find
     * out, so that must be one which its receiver ignores.
     */
    boolean probe(ByteBuffer datagram, InetSocketAddress to);

    /** Sends what remains in the buffer, unfragmented and with IP ID 0. Returns false if there is no room just now. */
    boolean send(ByteBuffer datagram, InetSocketAddress to) throws IOException;

    /** Takes the next datagram, cut to what the buffer holds, and returns its sender, or null if none waits. */
    @Nullable
    InetSocketAddress receive(ByteBuffer into) throws IOException;

    /** Frees the port, which nobody may be watching. */
    void close();
}
