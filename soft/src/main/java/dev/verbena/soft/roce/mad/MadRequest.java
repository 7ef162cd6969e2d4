package dev.verbena.soft.roce.mad;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.WaitQueue;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetAddress;

/** A MAD request that this end has sent, and the wait for its response. */
public final class MadRequest implements MadHandler {
    private final PortWorker worker;
    private final int managementClass;
    private final WaitQueue<Mad> response;

    private MadRequest(PortWorker worker, int managementClass) {
        this.worker = worker;
        this.managementClass = managementClass;
        response = new WaitQueue<>(worker.group(), "device");
    }

    /** Sends the request, and waits for its response. Needs the worker's lock. */
    public static ManagementDatagram ask(PortWorker worker, InetAddress host, ManagementDatagram request, long timeout)
            throws RdmaException, InterruptedException {
        String summary = "Asking %s for attribute 0x%04x of management class 0x%02x failed"
                .formatted(Addresses.format(host), request.attribute(), request.managementClass());
        AddressVector peer = worker.routeTo(host, summary);
        MadRequest pending = new MadRequest(worker, request.managementClass());
        MadDemux madDemux = worker.madDemux();
        int transaction = madDemux.addAtRandom(MadDemux.Kind.TRANSACTION, peer, pending);
        MadRetransmitter retransmitter = new MadRetransmitter(worker, peer, () -> {});
        try {
            retransmitter.start(Mad.of(request, transaction), timeout);
            Mad mad = pending.response.take(timeout);
            if (mad == null) {
                String fact = "No response came from UDP port 4791 within " + Timeouts.describe(timeout) + ".";
                Failure failure = Failure.of(Cause.PEER_UNREACHABLE, summary, worker.explainSilence(peer, fact));
                throw worker.adviceOnSilence(peer)
                        .map(failure::withAdvice)
                        .orElse(failure)
                        .toException();
            }
            return mad.toDatagram();
        } finally {
            retransmitter.stop();
            madDemux.remove(MadDemux.Key.of(MadDemux.Kind.TRANSACTION, peer, transaction), pending);
        }
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        if (mad.managementClass() == managementClass && response.size() == 0) {
            response.add(mad);
        } else {
            worker.count(Counter.DROPPED_MISADDRESSED);
        }
    }

    @Override
    public void abandon() {
        response.close();
    }
}
