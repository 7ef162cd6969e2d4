package dev.verbena.verbs.spi;

import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A management class that is being served. */
public interface AgentHandle {
    /** A received request, with the function that sends its response. */
    record ReceivedMad(InetAddress sender, ManagementDatagram datagram, Consumer<ManagementDatagram> reply) {}

    /** The next request, or null if none came in time. */
    @Nullable
    ReceivedMad take(long timeout) throws RdmaException, InterruptedException;

    void close();
}
