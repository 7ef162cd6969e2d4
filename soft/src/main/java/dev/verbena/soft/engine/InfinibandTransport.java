package dev.verbena.soft.engine;

import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.spi.AddressVectorHandle;
import dev.verbena.verbs.spi.AgentHandle;
import dev.verbena.verbs.spi.ListenerHandle;
import java.net.InetAddress;

/** What a transport adds that speaks InfiniBand's protocols. Methods that take a queue pair need its group's lock. */
public interface InfinibandTransport extends DeviceTransport {
    PortAddress portAddress();

    AddressVectorHandle createRoute(PortAddress address) throws RdmaException;

    /** Makes a new queue pair for datagrams ready to send. */
    void openDatagrams(SoftQueuePair queuePair);

    void modify(SoftQueuePair queuePair, QueuePair.State state, QueuePairAttributes attributes) throws RdmaException;

    void connect(SoftQueuePair queuePair, ServiceAddress service, byte[] privateData, long timeout);

    ListenerHandle listenOnService(Listener owner, long serviceId, int backlog) throws RdmaException;

    ManagementDatagram ask(InetAddress host, ManagementDatagram request, long timeout)
            throws RdmaException, InterruptedException;

    AgentHandle serve(int managementClass) throws RdmaException;
}
