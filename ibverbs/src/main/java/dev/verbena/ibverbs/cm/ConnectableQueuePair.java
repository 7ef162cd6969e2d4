package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.QueuePairHandle;
import java.net.InetSocketAddress;

/** What the RDMA CM's side of a connection needs from its queue pair. */
public interface ConnectableQueuePair extends QueuePairHandle {
    RdmaCmConnection connection();

    /** The peer as a message names it. */
    String peerName();

    /** Moves the native queue pair to RTS, on the path that the id has resolved. */
    void modifyToRts(RdmaCmId id, int outboundReadDepth, int inboundReadDepth) throws ErrnoException;

    // The methods below need the group's lock.

    /** Whether the queue pair is in the error state, or on its way there. */
    boolean isFailing();

    void onConnecting(InetSocketAddress peer);

    /** Keeps the private data of a reject, for the application to read. */
    void onRejectData(byte[] privateData);

    void onEstablished(ConnectionParameters peer);

    void fail(Failure reason);
}
