package dev.verbena.uverbs.ucma;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.cm.CmRequest;
import dev.verbena.soft.roce.cm.IncomingSidrReq;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.uverbs.ucma.route.IpAddresses;
import dev.verbena.uverbs.ucma.route.Router;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Gives each request from the network to its listener. A request for a port that is about to listen is held for a while.
 * qperf tells its peer the port between its bind and its listen, and perftest replaces its listener while its peer calls again.
 * On Linux they win those races only because the calls are quicker.
 */
final class IncomingCalls {
    private static final long HOLD_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int MAX_HELD = 1024;

    private record Held(CmRequest request, long deadline) {}

    private final ProgressGroup group;
    private final Router router;
    private final PortTable ports;
    private final Deque<Held> held = new ArrayDeque<>();
    private final Timer timer;

    IncomingCalls(ProgressGroup group, Router router, PortTable ports) {
        this.group = group;
        this.router = router;
        this.ports = ports;
        timer = group.newTimer(this::expire);
    }

    void onRequest(CmRequest request) {
        deliver(request, group.now() + HOLD_NANOS);
    }

    private void deliver(CmRequest request, long deadline) {
        byte[] data = request.privateData();
        if (!CmaHeader.hasHeader(data)) {
            request.refuse();
            return;
        }
        InetAddress called = IpAddresses.of(CmaHeader.destination(data));
        InetAddress caller = IpAddresses.of(CmaHeader.source(data));
        if (!router.isLocal(request.peer().host)) {
            // Another host must not reach a listener on loopback, or pass for a third host.
            if (!called.equals(router.device())) {
                request.refuse();
                return;
            }
            caller = request.peer().host;
        }
        RdmaId id = ports.find(request.serviceId(), called).orElse(null);
        if (id == null && ports.isBetweenListeners(request.serviceId())) {
            hold(new Held(request, deadline));
        } else if (id == null || id.isDatagram() != request instanceof IncomingSidrReq) {
            request.refuse();
        } else if (!id.isListening()) {
            hold(new Held(request, deadline));
        } else {
            if (!PortTable.matches(id, called) && !IpAddresses.isIpv4(called)) {
                called = IpAddresses.LOOPBACK_IPV4;
                caller = called;
            }
            id.onRequest(request, called, new InetSocketAddress(caller, CmaHeader.sourcePort(data)));
        }
    }

    private void hold(Held call) {
        if (held.size() == MAX_HELD) {
            call.request().ignore();
            return;
        }
        held.add(call);
        timer.armIn(held.getFirst().deadline() - group.now());
    }

    /** An ID has begun to listen. */
    void retryHeld() {
        List<Held> calls = List.copyOf(held);
        held.clear();
        timer.cancel();
        calls.forEach(call -> deliver(call.request(), call.deadline()));
    }

    private void expire() {
        while (!held.isEmpty() && held.getFirst().deadline() <= group.now()) {
            held.remove().request().refuse();
        }
        if (!held.isEmpty()) {
            timer.armIn(held.getFirst().deadline() - group.now());
        }
    }
}
