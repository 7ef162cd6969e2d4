package dev.verbena.ibverbs.event;

import dev.verbena.ibverbs.control.ControlThreads;
import dev.verbena.ibverbs.control.RefCount;
import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.spi.EventSink;

/**
 * What the queues, queue pairs and listeners of one device have in common. They get this in place of the device.
 *
 * @param references keeps the context and the device's threads
 * @param events where asynchronous events go on their way to the application
 */
public record DeviceServices(
        IbvPort port,
        EventThread eventThread,
        ControlThreads controlThreads,
        RefCount references,
        EventSink events,
        DeviceCounters counters) {

    /** The port's address. It may be asked for while the device closes and afterwards, but not under a group's lock. */
    public PortAddress portAddress() {
        if (!references.tryRetain()) {
            return port.lastAddress();
        }
        try {
            return port.queryAddress();
        } finally {
            references.release();
        }
    }
}
