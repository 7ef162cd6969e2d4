package dev.verbena.ibverbs.event;

import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.verbs.spi.EventSink;

/**
 * What the queues, queue pairs and listeners of one device have in common. They get this in place of the device.
 *
 * @param events where asynchronous events go on their way to the application
 */
public record DeviceServices(IbvPort port, EventThread eventThread, EventSink events, DeviceCounters counters) {}
