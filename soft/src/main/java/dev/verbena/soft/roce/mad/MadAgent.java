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
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.AgentHandle;
import org.jspecify.annotations.Nullable;

/** Queues the requests of one management class for the application, and sends its responses. */
public final class MadAgent implements AgentHandle, MadHandler {
    private static final int MAX_UNTAKEN = 64;

    private final PortWorker worker;
    private final MadDemux.Key key;
    private final WaitQueue<ReceivedMad> untaken;

    private MadAgent(PortWorker worker, int managementClass) {
        this.worker = worker;
        key = new MadDemux.Key(MadDemux.Kind.MANAGEMENT_CLASS, null, managementClass);
        untaken = new WaitQueue<>(worker.group(), "management agent");
    }

    public static MadAgent open(PortWorker worker, int managementClass) throws RdmaException {
        MadAgent agent = new MadAgent(worker, managementClass);
        if (!worker.madDemux().add(agent.key, agent)) {
            String summary = "Serving management class 0x%02x at %s failed".formatted(managementClass, worker.local());
            throw Failure.of(Cause.ADDRESS_IN_USE, summary, "Another agent in this process serves it there.")
                    .withAdvice("Check for an agent that was not closed, or open a device at another address.")
                    .toException();
        }
        return agent;
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        if (untaken.size() == MAX_UNTAKEN) {
            worker.count(Counter.DROPPED_NO_ROOM);
            return;
        }
        untaken.add(new ReceivedMad(
                from.host,
                mad.toDatagram(),
                response -> worker.group().run(() -> {
                    if (!untaken.isClosed()) {
                        worker.send(Mad.of(response, mad.transaction()), from);
                    }
                })));
    }

    @Override
    public @Nullable ReceivedMad take(long timeout) throws RdmaException, InterruptedException {
        return untaken.take(timeout);
    }

    @Override
    public void close() {
        worker.group().run(() -> {
            worker.madDemux().remove(key, this);
            untaken.close();
        });
    }
}
