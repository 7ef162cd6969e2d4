package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.Acceptor;
import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.NetworkException;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.SoftListener;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A listening port and its half-open connections, of which it holds at most the backlog. At that limit the caller
 * that has been silent longest makes way, so that silent ones cannot shut others out.
 */
final class IwarpListener extends SoftListener<Caller> {
    private static final int MAX_ACCEPTS_A_CALL = 64;
    private static final long ERROR_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final IwarpConnections connections;
    private final Staging staging;
    private final ProgressGroup group;
    private final int backlog;

    private final Acceptor acceptor;
    private final Timer resume;

    /** Those that have sent no request yet, and those that were rejected and have not hung up. */
    private final Set<Caller> silent = new LinkedHashSet<>();

    private int halfOpen;

    IwarpListener(Listener owner, IwarpConnections connections, Staging staging, InetSocketAddress address, int backlog)
            throws IOException {
        super(owner, staging.group, connections.events());
        this.connections = connections;
        this.staging = staging;
        this.backlog = backlog;
        group = staging.group;
        // The kernel's queue is not the limit that was asked for, and one that is too short loses callers unseen.
        acceptor = group.listen(address, Math.max(backlog, 128), this::acceptCallers);
        resume = group.newTimer(() -> acceptor.pause(false));
    }

    private void acceptCallers() {
        try {
            for (int count = 0; count < MAX_ACCEPTS_A_CALL; count++) {
                ByteStream stream = acceptor.accept();
                if (stream == null) {
                    return;
                }
                admit(new Caller(this, connections, connections.recorded(stream, false), staging));
            }
        } catch (IOException e) {
            // Mostly a lack of descriptors, which trying again at once would not cure.
            acceptor.pause(true);
            resume.armIn(ERROR_PAUSE_NANOS);
            onDropped(NetworkException.toFailure(
                    "Taking a call at " + Addresses.format(address()) + " failed", e, Cause.RESOURCE_LIMIT));
        }
    }

    private void admit(Caller caller) {
        halfOpen++;
        silent.add(caller);
        caller.start();
        if (halfOpen > backlog) {
            Caller oldestSilent = silent.isEmpty() ? caller : silent.iterator().next();
            oldestSilent.evict("The listener's backlog of " + backlog + " was full");
        }
    }

    void onRequest(Caller caller) {
        silent.remove(caller);
        untaken.add(caller);
    }

    void onParting(Caller caller) {
        untaken.remove(caller);
        silent.add(caller);
    }

    void forget(Caller caller) {
        halfOpen--;
        silent.remove(caller);
        untaken.remove(caller);
    }

    @Override
    public InetSocketAddress address() {
        return acceptor.address();
    }

    @Override
    public void close() {
        group.run(() -> {
            resume.cancel();
            List<Caller> callers = new ArrayList<>(silent);
            callers.addAll(untaken.close());
            callers.forEach(caller -> caller.refuse(Cause.CLOSED, "The listener was closed"));
            acceptor.close();
        });
    }
}
