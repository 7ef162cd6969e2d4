/**
 * The verbs objects that every software transport shares: the device, queue pairs, work and completion queues, and
 * faults. A transport plugs in through {@link DeviceTransport} and {@link QueuePairTransport}.
 */
package dev.verbena.soft.engine;
