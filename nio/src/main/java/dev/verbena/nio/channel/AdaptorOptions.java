package dev.verbena.nio.channel;

import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.NetworkChannel;
import java.util.concurrent.TimeUnit;

/** The options of a socket adaptor: its channel's, and SO_TIMEOUT, which a channel does not have. */
final class AdaptorOptions {
    private final NetworkChannel channel;
    private volatile int timeoutMillis;

    AdaptorOptions(NetworkChannel channel) {
        this.channel = channel;
    }

    <T> void set(SocketOption<T> option, T value) throws SocketException {
        try {
            channel.setOption(option, value);
        } catch (IOException e) {
            throw AdaptorExceptions.narrow(e);
        }
    }

    <T> T get(SocketOption<T> option) throws SocketException {
        try {
            return channel.getOption(option);
        } catch (IOException e) {
            throw AdaptorExceptions.narrow(e);
        }
    }

    void setBufferSize(SocketOption<Integer> option, int size) throws SocketException {
        if (size <= 0) {
            throw new IllegalArgumentException("size is " + size + ", but must be positive");
        }
        set(option, size);
    }

    void setSoTimeout(int millis) throws SocketException {
        AdaptorExceptions.checkOpen(channel);
        checkTimeout(millis);
        timeoutMillis = millis;
    }

    int getSoTimeout() throws SocketException {
        AdaptorExceptions.checkOpen(channel);
        return timeoutMillis;
    }

    /** SO_TIMEOUT, also of a closed socket. */
    int timeoutMillis() {
        return timeoutMillis;
    }

    static void checkTimeout(int millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("timeout is " + millis + ", but cannot be negative");
        }
    }

    /** A socket's timeout of 0 never ends. */
    static long toNanos(int millis) {
        return millis == 0 ? Timeouts.FOREVER : TimeUnit.MILLISECONDS.toNanos(millis);
    }
}
