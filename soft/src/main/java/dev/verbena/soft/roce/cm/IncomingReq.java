package dev.verbena.soft.roce.cm;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.Mad;
import java.time.Duration;

/** Holds a REQ until it is rejected or a {@link CmChannel} takes it over, and answers its copies with an MRA. */
final class IncomingReq implements MadHandler {
    private static final byte[] NO_DATA = {};

    interface Owner {
        /** The caller has given up. */
        void onWithdrawn();

        /** The device is closing. */
        void abandon();
    }

    private final PortWorker worker;
    private final Mad request;
    private final AddressVector route;
    private final Duration serviceTimeout;
    private final Owner owner;
    private final int id;
    private boolean waiting = true;

    IncomingReq(PortWorker worker, Mad request, AddressVector route, Duration serviceTimeout, Owner owner) {
        this.worker = worker;
        this.request = request;
        this.route = route;
        this.serviceTimeout = serviceTimeout;
        this.owner = owner;
        id = worker.madDemux().addAtRandom(MadDemux.Kind.LOCAL_COMM_ID, route, this);
        worker.madDemux().replace(remoteIdKey(), this);
    }

    private MadDemux.Key remoteIdKey() {
        return MadDemux.Key.of(MadDemux.Kind.REMOTE_COMM_ID, route, CmMessage.senderId(request));
    }

    int id() {
        return id;
    }

    Mad mad() {
        return request;
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad message, AddressVector from) {
        if (waiting && message.attribute() == CmMessage.REQ) {
            worker.count(Counter.DUPLICATES);
            worker.send(CmMessage.mra(request, id, serviceTimeout), route);
        } else if (waiting && message.attribute() == CmMessage.REJ) {
            waiting = false;
            end(CmRej.STALE_CONN.reject(request, id, NO_DATA));
            owner.onWithdrawn();
        } else {
            worker.count(Counter.OUT_OF_SEQUENCE);
        }
    }

    @Override
    public void abandon() {
        owner.abandon();
    }

    /** Returns whether the REQ was still waiting for its answer. */
    boolean stopWaiting() {
        boolean was = waiting;
        waiting = false;
        return was;
    }

    /** Sends a REJ from the worker whose lock the caller holds. */
    void reject(PortWorker locked, int reason, byte[] privateData) {
        Mad rejection = CmRej.reject(reason, request, id, privateData);
        end(rejection);
        locked.send(rejection, route);
    }

    private void end(Mad rejection) {
        worker.madDemux().enterTimeWait(request, route, rejection);
        forget();
    }

    /** Leaves no trace, so that the next copy of the REQ is taken as a new one. */
    void forget() {
        worker.madDemux().remove(remoteIdKey(), this);
        worker.madDemux().remove(MadDemux.Key.of(MadDemux.Kind.LOCAL_COMM_ID, route, id), this);
    }
}
