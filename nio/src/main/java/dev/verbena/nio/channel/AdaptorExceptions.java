package dev.verbena.nio.channel;

import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;

/** Turns a channel's exceptions into those that the methods of a socket declare. */
final class AdaptorExceptions {
    private AdaptorExceptions() {}

    /** Returns the socket's exception for a misuse of its channel, or throws the given one if there is none. */
    static SocketException ofMisuse(RuntimeException e) {
        String message = switch (e) {
            case NotYetConnectedException _ -> "Socket is not connected";
            case AlreadyConnectedException _ -> "Already connected";
            case NotYetBoundException _ -> "Socket is not bound yet";
            case AlreadyBoundException _ -> "Already bound";
            case UnsupportedAddressTypeException _ -> "Unsupported address type";
            case UnresolvedAddressException _ -> "Unresolved address";
            default -> throw e;
        };
        return new SocketException(message, e);
    }

    static void checkOpen(NetworkChannel channel) throws SocketException {
        if (!channel.isOpen()) {
            throw new SocketException("Socket is closed");
        }
    }

    static SocketException narrow(IOException e) {
        return e instanceof SocketException same
                ? same
                : new SocketException(e instanceof ClosedChannelException ? "Socket is closed" : e.getMessage(), e);
    }
}
