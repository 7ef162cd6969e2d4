package dev.verbena.soft.roce;

import dev.verbena.soft.engine.SoftListener;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A service that takes calls. It holds at most its backlog of them unanswered, and rejects further ones. */
final class RoceListener extends SoftListener<Caller> implements MadRecipient {
    final Station station;
    final DeviceOptions options;
    private final RoceConnections connections;
    private final Listener owner;
    private final int backlog;
    private long serviceId;
    private int port;
    private int unanswered;

    RoceListener(Listener owner, RoceConnections connections, Station station, int backlog) {
        super(owner, station.group, connections.events());
        this.owner = owner;
        this.station = station;
        this.connections = connections;
        options = connections.options();
        this.backlog = backlog;
    }

    /** Starts to listen, unless the service is taken. The port is 0 for a bare service ID. */
    boolean bind(long serviceId, int port) {
        this.serviceId = serviceId;
        this.port = port;
        return station.port.directory.add(key(), this);
    }

    private Directory.Key key() {
        return new Directory.Key(Directory.Kind.SERVICE, null, serviceId);
    }

    @Override
    public Station station() {
        return station;
    }

    @Override
    public void onMad(Mad mad, Route from) {
        Caller caller = new Caller(this, mad, from);
        unanswered++;
        Optional<Reason> objection = CmRequest.objection(mad, from, station.port);
        if (objection.isPresent()) {
            caller.refuse(objection.get(), Cause.INCOMPATIBLE_PEER, objection.get().fact);
        } else if (port != 0 && !IpService.hasHeader(CmRequest.of(mad).privateData(), from)) {
            caller.refuse(Reason.PROGRAM, Cause.INCOMPATIBLE_PEER, "The request has no IP addressing header.");
        } else if (unanswered > backlog) {
            caller.refuse(
                    Reason.NO_RESOURCES, Cause.RESOURCE_LIMIT, "The listener's backlog of " + backlog + " was full.");
        } else {
            offer(caller, CmRequest.of(mad).mtu(), station.pathMtu(from));
        }
    }

    /** A REP has no field for the path MTU, so a listener either takes the caller's or rejects it. */
    private void offer(Caller caller, int proposed, int most) {
        if (proposed <= most) {
            untaken.add(caller);
            return;
        }
        String limit = most == station.mtuLimit ? "this device is set to at most " : "the route to it carries at most ";
        caller.refuseMtu(most, "It asked for a path MTU of " + proposed + ", and " + limit + most + ".");
    }

    /** Reports a caller that was rejected before it reached this listener. Any group may call it. */
    void onRejectedElsewhere(Failure failure) {
        connections.events().raise(AsyncEvent.Kind.CONNECT_ERROR, owner, failure);
    }

    Station stationOf(SoftQueuePair queuePair) {
        return connections.stationOf(queuePair);
    }

    void forget(Caller caller) {
        unanswered--;
        untaken.remove(caller);
    }

    @Override
    public InetSocketAddress address() {
        return new InetSocketAddress(station.port.local.host, port);
    }

    @Override
    public void close() {
        station.group.run(() -> {
            station.port.directory.remove(key(), this);
            untaken.close().forEach(Caller::abandon);
        });
    }
}
