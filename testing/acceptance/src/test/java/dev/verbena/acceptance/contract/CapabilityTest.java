package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.REMOTE_ATOMIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.ServiceAddress;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CapabilityTest extends Contract {
    @ParameterizedTest
    @EnumSource(
            names = {
                "REMOTE_INVALIDATION",
                "SHARED_RECEIVE_QUEUE",
                "COMPLETION_QUEUE_RESIZE",
                "IMMEDIATE_DATA",
                "ATOMICS",
                "DATAGRAMS",
                "MANUAL_CONNECTION",
                "SERVICE_IDS",
                "MANAGEMENT_DATAGRAMS"
            })
    void aCallIsUnsupportedExactlyWhenTheDeviceLacksItsCapability(Capability capability) throws Exception {
        End end = End.on(fabric.client());
        SendBatch batch = end.batch();
        boolean has = fabric.has(capability);

        for (ThrowingCallable call : callsThatNeed(capability, end, batch)) {
            Throwable thrown = catchThrowable(call);
            if (has) {
                assertThat(thrown).isNull();
            } else {
                assertThat(thrown)
                        .isInstanceOf(UnsupportedOperationException.class)
                        .hasMessageContainingAll(
                                capability.name(), end.device().info().name());
                assertThat(batch.size()).as("requests left half made").isZero();
            }
        }
    }

    private static List<ThrowingCallable> callsThatNeed(Capability capability, End end, SendBatch batch) {
        Device device = end.device();
        PortAddress here = end.device().info().has(Capability.MANUAL_CONNECTION)
                ? device.portAddress()
                : PortAddress.of(device.address());
        QueuePairAttributes itself = QueuePairAttributes.none()
                .withRemotePort(here)
                .withRemoteQueuePair(end.queuePair().number())
                .withReceiveSequence(0);
        return switch (capability) {
            case REMOTE_INVALIDATION -> List.of(() -> batch.sendInvalidating(1, 1));
            case SHARED_RECEIVE_QUEUE -> List.of(() -> device.domain().createSharedReceiveQueue(1, 1));
            case COMPLETION_QUEUE_RESIZE -> List.of(() -> end.sends().resize(100));
            case IMMEDIATE_DATA ->
                List.of(
                        () -> batch.send(1).immediate(1),
                        () -> batch.write(1, 0, 1).immediate(1));
            case ATOMICS ->
                List.of(
                        () -> batch.fetchAdd(1, 0, 1, 1),
                        () -> batch.compareSwap(1, 0, 1, 1, 2),
                        () -> device.allocate(8, REMOTE_ATOMIC));
            case DATAGRAMS ->
                List.of(
                        () -> End.on(device, QueuePairOptions.defaults().withDatagrams(1)),
                        () -> device.domain().createAddressHandle(here));
            case MANUAL_CONNECTION ->
                List.of(device::portAddress, () -> end.queuePair().modify(QueuePair.State.READY_TO_RECEIVE, itself));
            case SERVICE_IDS ->
                List.of(
                        () -> device.listenOnService(1),
                        () -> end.queuePair()
                                .beginConnect(
                                        new ServiceAddress(device.address(), 1), Fabric.NO_DATA, Fabric.PATIENCE));
            case MANAGEMENT_DATAGRAMS ->
                List.of(
                        () -> device.serveManagement(9),
                        () -> device.askManagement(
                                device.address(), ManagementDatagram.of(10, 1, 1, 1), Fabric.PATIENCE));
            default -> throw new IllegalArgumentException("No call needs " + capability);
        };
    }
}
