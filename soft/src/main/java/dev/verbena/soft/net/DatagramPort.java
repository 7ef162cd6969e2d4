package dev.verbena.soft.net;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** A bound UDP port that never blocks. Any thread may use it, and several groups may watch it. */
public interface DatagramPort {
    /** The most datagrams in a message to send: UDP_MAX_SEGMENTS in the first kernels with GSO. */
    int MAX_SEGMENTS = 64;

    /** The most bytes in a message to send. With its headers it must stay under 64 KiB. */
    int MAX_MESSAGE_BYTES = 65_000;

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

    /** Sets the IPv4 TOS or the IPv6 traffic class of all that is sent. A network with no IP headers ignores it. */
    default void setTrafficClass(int trafficClass) throws IOException {}

    /** Whether datagrams to this peer never leave memory, so that no checksum is needed. */
    default boolean staysInMemory(InetSocketAddress peer) {
        return false;
    }

    /** Whether a datagram with this very object as its sender is one that {@linkplain #staysInMemory stayed in memory}. */
    default boolean cameFromMemory(InetSocketAddress sender) {
        return false;
    }

    /** Whether a message to send may hold more than one datagram. */
    boolean canSegment();

    /** A batch for one thread at a time to send, with room for so many messages and bytes. */
    DatagramBatch newSendBatch(Arena arena, int messages, int bytes);

    /** A batch for one thread at a time to receive into. A datagram that is longer than this may be cut. */
    DatagramBatch newReceiveBatch(Arena arena, int datagramBytes);

    /**
     * Sends some of the messages from the first on, and returns how many, or 0 if there is no room just now. No datagram
     * is fragmented, and those of each message have the IP IDs 0, 1, 2 and so on.
     *
     * @throws IOException if the system refused the first message, none of which was then sent
     */
    int send(DatagramBatch batch, int first) throws IOException;

    /** Replaces the batch's messages with those that wait, up to a number that is within its capacity. */
    void receive(DatagramBatch into, int most) throws IOException;

    /** Frees the port, which nobody may be watching. */
    void close();
}
