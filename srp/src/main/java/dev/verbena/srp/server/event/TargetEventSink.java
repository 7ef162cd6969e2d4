package dev.verbena.srp.server.event;

import dev.verbena.verbs.Failure;
import java.net.InetSocketAddress;

/** Receives the target's events. Each text continues a line that begins with the initiator's address. */
public interface TargetEventSink {
    void onLogin(InetSocketAddress initiator, String text);

    void onLoginRejected(InetSocketAddress initiator, String text);

    void onLogout(InetSocketAddress initiator, String text);

    void onAbort(InetSocketAddress initiator, String text);

    void onDiskError(InetSocketAddress initiator, String text);

    void onFault(InetSocketAddress initiator, String text, Failure failure);
}
