package dev.verbena.verbs.spi;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An open device.
 *
 * <p>For all handles: the API creates and closes them one at a time, closes each once, and closes children first.
 * Any other method may race with {@code close}, and must survive that. Timeouts are in nanoseconds, at most
 * {@link Timeouts#FOREVER}.
 */
public interface DeviceHandle {
    DeviceAttributes facts();

    DomainHandle createDomain() throws RdmaException;

    CompletionQueueHandle createCompletionQueue(CompletionQueue owner, int capacity, int group) throws RdmaException;

    ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException;

    Map<String, Long> readCounters();

    /** Listeners belong to group 0. */
    default ProgressHandle progress(int group) {
        return ProgressHandle.ADAPTER;
    }

    default @Nullable ResourceWatcher watcher() {
        return null;
    }

    /** Only with {@link Capability#MANUAL_CONNECTION}. */
    default PortAddress portAddress() {
        throw new UnsupportedOperationException();
    }

    /** Only with {@link Capability#SERVICE_IDS}. */
    default ListenerHandle listenOnService(Listener owner, long serviceId, int backlog) throws RdmaException {
        throw new UnsupportedOperationException();
    }

    /** Only with {@link Capability#MANAGEMENT_DATAGRAMS}. */
    default ManagementDatagram ask(InetAddress host, ManagementDatagram request, long timeout)
            throws RdmaException, InterruptedException {
        throw new UnsupportedOperationException();
    }

    /** Only with {@link Capability#MANAGEMENT_DATAGRAMS}. */
    default AgentHandle serve(int managementClass) throws RdmaException {
        throw new UnsupportedOperationException();
    }

    void close();
}
