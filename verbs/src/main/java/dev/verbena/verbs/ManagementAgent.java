package dev.verbena.verbs;

import dev.verbena.verbs.spi.AgentHandle;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Receives the requests of one management class. It queues up to 64 and drops further ones, which their senders then
 * retransmit. C name: {@code umad_register}.
 */
public final class ManagementAgent implements AutoCloseable {
    private static final int CONNECTION_MANAGEMENT = 0x07;

    private final AgentHandle handle;
    private final Lifetime lifetime;

    ManagementAgent(Device device, int managementClass) throws RdmaException {
        handle = device.handle.serve(managementClass);
        lifetime = new Lifetime(Lifetime.Kind.MANAGEMENT_AGENT, handle::close, device.lifetime);
    }

    static void checkClass(int managementClass) {
        if (Checks.between("managementClass", managementClass, 1, 0xFF) == CONNECTION_MANAGEMENT) {
            throw new IllegalArgumentException("managementClass is 7, which is the device's own connection manager");
        }
    }

    /** Waits for a request, until the agent is closed. C name: {@code umad_recv}. */
    public ManagementRequest take() throws RdmaException, InterruptedException {
        return poll(Duration.ofNanos(Timeouts.FOREVER)).orElseThrow();
    }

    /** Waits for a request, and returns nothing if none comes in time. */
    public Optional<ManagementRequest> poll(Duration timeout) throws RdmaException, InterruptedException {
        return Optional.ofNullable(handle.take(Timeouts.nanos(timeout))).map(ManagementRequest::new);
    }

    @Override
    public void close() {
        lifetime.close();
    }
}
