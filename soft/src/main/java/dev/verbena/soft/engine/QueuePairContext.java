package dev.verbena.soft.engine;

import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RemoteKeys;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.AccessFlags;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** What a RoCE transport needs of its queue pair, be that one of the Java API or of a native program. */
public interface QueuePairContext {
    int number();

    ProgressGroup group();

    Counters counters();

    SendQueue sends();

    ReceiveQueue receives();

    RemoteKeys remoteAccess();

    /** The {@link AccessFlags} that the queue pair itself allows its peer, whatever a key does. */
    int remoteRights();

    @Nullable
    InetSocketAddress peerAddress();

    Retries retries();

    /** The delay that RNR NAKs ask for, in InfiniBand's code. */
    int minRnrTimer();

    /** For datagrams. */
    int queueKey();

    /** Whether an idle connection probes its peer, and fails if that has gone. */
    boolean usesKeepAlive();

    /** Whether packets reach the peer in memory, so that an ACK costs less than a timer to delay it. */
    boolean isLoopback();

    /** Runs a request that puts nothing on the wire. One that fails may be run again. */
    void runLocally(long number) throws Fault;

    /** The oldest request has drawn an RNR NAK, and will be sent again. */
    default void onRnrNak() {}

    /** Stops the queue pair and flushes it. Only the first fault counts. */
    void fail(Fault fault);
}
