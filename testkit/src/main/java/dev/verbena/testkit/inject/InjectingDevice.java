package dev.verbena.testkit.inject;

import dev.verbena.soft.engine.SoftCompletionQueue;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.AgentHandle;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.spi.ResourceWatcher;
import java.net.InetAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A device on which creating a resource can fail, and whose resources are decorated. */
final class InjectingDevice implements DeviceHandle {
    private final DeviceHandle real;
    private final FaultInjector injector;

    InjectingDevice(DeviceHandle real, FaultInjector injector) {
        this.real = real;
        this.injector = injector;
    }

    @Override
    public DomainHandle createDomain() throws RdmaException {
        injector.checkCreation(SetupStep.CREATE_DOMAIN);
        return new InjectingDomain(real.createDomain(), injector);
    }

    @Override
    public CompletionQueueHandle createCompletionQueue(CompletionQueue owner, int capacity, int group)
            throws RdmaException {
        injector.checkCreation(SetupStep.CREATE_COMPLETION_QUEUE);
        SoftCompletionQueue queue = (SoftCompletionQueue) real.createCompletionQueue(owner, capacity, group);
        return new InjectingCompletionQueue(queue, owner, (ProgressGroup) real.progress(group), injector);
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        injector.checkCreation(SetupStep.LISTEN);
        return injector.decorateListener(real.listen(owner, port, backlog));
    }

    @Override
    public ListenerHandle listenOnService(Listener owner, long serviceId, int backlog) throws RdmaException {
        injector.checkCreation(SetupStep.LISTEN);
        return injector.decorateListener(real.listenOnService(owner, serviceId, backlog));
    }

    @Override
    public @Nullable ResourceWatcher watcher() {
        return injector.watcher();
    }

    @Override
    public DeviceAttributes facts() {
        return real.facts();
    }

    @Override
    public Map<String, Long> readCounters() {
        return real.readCounters();
    }

    @Override
    public ProgressHandle progress(int group) {
        return real.progress(group);
    }

    @Override
    public PortAddress portAddress() {
        return real.portAddress();
    }

    @Override
    public ManagementDatagram ask(InetAddress host, ManagementDatagram request, long timeout)
            throws RdmaException, InterruptedException {
        return real.ask(host, request, timeout);
    }

    @Override
    public AgentHandle serve(int managementClass) throws RdmaException {
        return real.serve(managementClass);
    }

    @Override
    public void close() {
        real.close();
    }
}
