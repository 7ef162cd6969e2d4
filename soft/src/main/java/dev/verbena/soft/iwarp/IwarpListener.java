package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.SoftListener;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.BadCallerException;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.NetworkException;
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
 * A listening TCP port and its half-open connections, of which it holds at most the backlog. At that limit it drops the
 * oldest one that has sent no MPA request, so that silent clients cannot shut others out.
 */
final class IwarpListener extends SoftListener<MpaPassiveOpen> {
    private static final int MAX_ACCEPTS_A_CALL = 64;
    private static final long ERROR_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final IwarpTransport transport;

    private final ProgressGroup group;
    private final int backlog;

    private final Acceptor acceptor;
    private final Timer resume;

    /** Those that have sent no request yet, and those that were rejected and have not hung up. */
    private final Set<MpaPassiveOpen> silent = new LinkedHashSet<>();

    private int halfOpen;

    IwarpListener(Listener owner, IwarpTransport transport, ProgressGroup group, InetSocketAddress address, int backlog)
            throws IOException {
        super(owner, group, transport.events());
        this.transport = transport;

        this.backlog = backlog;
        this.group = group;
        // The kernel's accept queue is kept long, because it drops connections without telling us. The backlog is
        // enforced here.
        acceptor = transport.network().listen(group, address, Math.max(backlog, 128), this::acceptConnections);
        resume = group.newTimer(() -> acceptor.pause(false));
    }

    private void acceptConnections() {
        try {
            for (int count = 0; count < MAX_ACCEPTS_A_CALL; count++) {
                ByteStream stream = acceptor.accept();
                if (stream == null) {
                    return;
                }
                admit(new MpaPassiveOpen(this, transport, transport.recorded(stream, false), group));
            }
        } catch (BadCallerException e) {
            onDropped(e.toFailure(acceptFailed()));
        } catch (IOException e) {
            // Mostly a lack of descriptors, which trying again at once would not cure.
            acceptor.pause(true);
            resume.armIn(ERROR_PAUSE_NANOS);
            onDropped(NetworkException.toFailure(acceptFailed(), e, Cause.RESOURCE_LIMIT));
        }
    }

    private String acceptFailed() {
        return "Taking a call at " + Addresses.format(address()) + " failed";
    }

    private void admit(MpaPassiveOpen open) {
        halfOpen++;
        silent.add(open);
        open.start();
        if (halfOpen > backlog) {
            MpaPassiveOpen oldestSilent =
                    silent.isEmpty() ? open : silent.iterator().next();
            oldestSilent.evict("The listener's backlog of " + backlog + " was full");
        }
    }

    void onRequest(MpaPassiveOpen open) {
        silent.remove(open);
        untaken.add(open);
    }

    void onRejecting(MpaPassiveOpen open) {
        untaken.remove(open);
        silent.add(open);
    }

    void forget(MpaPassiveOpen open) {
        halfOpen--;
        silent.remove(open);
        untaken.remove(open);
    }

    @Override
    public InetSocketAddress address() {
        return acceptor.address();
    }

    @Override
    public void close() {
        group.run(() -> {
            resume.cancel();
            List<MpaPassiveOpen> opens = new ArrayList<>(silent);
            opens.addAll(untaken.close());
            opens.forEach(open -> open.refuse(Cause.CLOSED, "The listener was closed"));
            acceptor.close();
        });
    }
}
