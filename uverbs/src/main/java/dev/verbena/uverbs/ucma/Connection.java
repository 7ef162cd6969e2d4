package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_DISCONNECTED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ESTABLISHED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_REJECTED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_TIMEWAIT_EXIT;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_UNREACHABLE;

import dev.verbena.soft.roce.cm.CmId;
import dev.verbena.soft.roce.cm.CmParameters;
import dev.verbena.soft.roce.cm.ConnectionManager;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.CmRep;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import org.jspecify.annotations.Nullable;

/** An ID's reliable connection. */
record Connection(RdmaId id, CmId cmId) implements CmExchange {
    static Connection connect(
            RdmaId id, ConnectionManager manager, AddressVector peer, long serviceId, CmParameters own)
            throws ErrnoException {
        CmExchange.checkLength(own.privateData(), CmReq.PRIVATE_BYTES);
        return new Connection(id, manager.connect(peer, serviceId, own, new Events(id)));
    }

    @Override
    public AddressVector peer() {
        return cmId.peer();
    }

    @Override
    public void accept(@Nullable CmParameters own) throws ErrnoException {
        if (own == null) {
            id.require(cmId.confirm(), "confirm a reply");
        } else {
            CmExchange.checkLength(own.privateData(), CmRep.PRIVATE_BYTES);
            id.require(cmId.accept(own, new Events(id)), "accept");
        }
    }

    @Override
    public void reject(int reason, byte[] privateData) throws ErrnoException {
        CmExchange.checkLength(privateData, CmRej.PRIVATE_BYTES);
        id.require(cmId.reject(reason, privateData), "reject");
    }

    /** The queue pair has had its first packet. */
    void establish() throws ErrnoException {
        if (cmId.state() == CmId.State.ESTABLISHED) {
            throw new ErrnoException(Errno.EISCONN, "The connection is already established");
        }
        id.require(cmId.establish(), "be established");
    }

    @Override
    public void disconnect() {
        cmId.disconnect();
    }

    @Override
    public void close() {
        cmId.close();
    }

    private record Events(RdmaId id) implements CmId.Events {
        @Override
        public void onReply(CmParameters reply) {
            id.raise(RDMA_CM_EVENT_CONNECT_RESPONSE, 0, EventParameters.connection(reply));
        }

        @Override
        public void onEstablished() {
            id.raise(RDMA_CM_EVENT_ESTABLISHED, 0);
        }

        @Override
        public void onRejected(int reason, byte[] privateData) {
            id.raise(RDMA_CM_EVENT_REJECTED, reason, EventParameters.rejection(privateData));
        }

        @Override
        public void onUnreachable() {
            id.raise(RDMA_CM_EVENT_UNREACHABLE, -Errno.ETIMEDOUT);
        }

        @Override
        public void onDisconnected(boolean timedOut) {
            id.raise(RDMA_CM_EVENT_DISCONNECTED, timedOut ? -Errno.ETIMEDOUT : 0);
        }

        @Override
        public void onTimeWaitExit() {
            id.raise(RDMA_CM_EVENT_TIMEWAIT_EXIT, 0);
        }
    }
}
