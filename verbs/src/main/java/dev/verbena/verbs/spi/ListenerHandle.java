package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A listening port. */
public interface ListenerHandle {
    InetSocketAddress address();

    /** The next request, or null if none came in time. */
    @Nullable
    ConnectionRequestHandle take(long timeout) throws RdmaException, InterruptedException;

    /**
     * As {@link CompletionQueueHandle#arm}, for the next request. Returns false if {@link #take} would not wait now.
     */
    boolean arm(Runnable waker);

    void close();
}
