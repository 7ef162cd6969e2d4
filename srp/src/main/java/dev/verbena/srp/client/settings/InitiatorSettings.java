package dev.verbena.srp.client.settings;

import dev.verbena.srp.wire.PortId;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.time.Duration;
import java.util.Optional;

/**
 * The values of the application's {@code InitiatorOptions}, which documents them.
 *
 * @param device the application's device, or empty to open one for each login
 * @param port the initiator port identifier, or empty for a random one
 */
public record InitiatorSettings(
        DeviceOptions deviceOptions,
        Optional<Device> device,
        int group,
        Optional<PortId> port,
        boolean standingRegistrations,
        Duration loginTimeout,
        long commandNanos,
        long abortNanos,
        long reconnectNanos) {}
