package dev.verbena.uverbs;

import dev.verbena.verbs.DeviceOptions;
import java.net.InetAddress;
import java.util.Optional;

/**
 * How a run's device is set up.
 *
 * @param address the device's address, or none for a free one on loopback
 * @param device its largest path MTU and its capture
 * @param yields whether programs give way to other threads while they poll
 */
public record RunOptions(
        Optional<InetAddress> address, DeviceOptions device, boolean yields, DiagnosticOptions diagnostics) {}
