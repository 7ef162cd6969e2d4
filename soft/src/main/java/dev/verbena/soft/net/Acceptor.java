package dev.verbena.soft.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A listening TCP port that never blocks, used under its group's lock. */
public interface Acceptor {
    InetSocketAddress address();

    /** The next connection, which is in the acceptor's group and must be given a handler at once. */
    @Nullable
    ByteStream accept() throws IOException;

    void pause(boolean paused);

    /** The port is free when this returns. It may give up the lock meanwhile. */
    void close();
}
