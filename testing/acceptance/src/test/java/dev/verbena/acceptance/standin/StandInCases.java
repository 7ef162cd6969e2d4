package dev.verbena.acceptance.standin;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.ibverbs.ffi.Verbs.DeviceAttr;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.RdmaException;
import org.junit.jupiter.api.AfterEach;

/** The base of the cases. Devices are opened on first use, so a case installs its scripts first. */
public abstract class StandInCases {
    protected final StandIn library = new StandIn();
    protected final Fabric fabric = new Fabric();

    @AfterEach
    void close() throws Exception {
        try (library) {
            library.openGates();
            fabric.close();
        }
    }

    protected void editDeviceToLackWindows() {
        library.editDevice(device -> DeviceAttr.MAX_MW.set(device, 0));
    }

    /** Moves a queue pair to RTS toward another, with no connection manager. */
    protected static void connectManually(End end, End peer, PortAddress peerPort) throws RdmaException {
        end.queuePair()
                .modify(
                        QueuePair.State.READY_TO_RECEIVE,
                        QueuePairAttributes.none()
                                .withRemotePort(peerPort)
                                .withRemoteQueuePair(peer.queuePair().number())
                                .withReceiveSequence(0));
        end.queuePair()
                .modify(
                        QueuePair.State.READY_TO_SEND,
                        QueuePairAttributes.none().withSendSequence(0));
    }

    protected static Pair connectManually(End client, End server) throws RdmaException {
        connectManually(client, server, server.device().portAddress());
        connectManually(server, client, client.device().portAddress());
        return new Pair(client, server);
    }
}
