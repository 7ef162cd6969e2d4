package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ESTABLISHED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_UNREACHABLE;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_UDP_QKEY;

import dev.verbena.soft.roce.cm.CmParameters;
import dev.verbena.soft.roce.cm.ConnectionManager;
import dev.verbena.soft.roce.cm.IncomingSidrReq;
import dev.verbena.soft.roce.cm.OutgoingSidrReq;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Sidr;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import org.jspecify.annotations.Nullable;

/** What connecting and accepting mean for a UD ID: one side asks for the other's queue pair, and nothing lasts. */
final class SidrExchange implements CmExchange, OutgoingSidrReq.Events {
    private final RdmaId id;
    private final AddressVector peer;
    private @Nullable IncomingSidrReq incoming;
    private @Nullable OutgoingSidrReq outgoing;

    private SidrExchange(RdmaId id, AddressVector peer) {
        this.id = id;
        this.peer = peer;
    }

    SidrExchange(RdmaId id, IncomingSidrReq request) {
        this(id, request.peer());
        incoming = request;
    }

    static SidrExchange resolve(
            RdmaId id, ConnectionManager manager, AddressVector peer, long serviceId, byte[] privateData)
            throws ErrnoException {
        CmExchange.checkLength(privateData, Sidr.REQ_PRIVATE_BYTES);
        SidrExchange exchange = new SidrExchange(id, peer);
        exchange.outgoing = manager.resolve(peer, serviceId, privateData, exchange);
        return exchange;
    }

    @Override
    public AddressVector peer() {
        return peer;
    }

    @Override
    public void accept(@Nullable CmParameters own) throws ErrnoException {
        reply(
                own == null
                        ? new Sidr.Reply(Sidr.SUCCESS, 0, RDMA_UDP_QKEY, new byte[0])
                        : new Sidr.Reply(Sidr.SUCCESS, own.queuePair(), RDMA_UDP_QKEY, own.privateData()));
    }

    @Override
    public void reject(int reason, byte[] privateData) throws ErrnoException {
        reply(new Sidr.Reply(Sidr.REJECT, 0, 0, privateData));
    }

    private void reply(Sidr.Reply reply) throws ErrnoException {
        CmExchange.checkLength(reply.privateData(), Sidr.REP_PRIVATE_BYTES);
        id.require(incoming != null && incoming.reply(reply), "answer a request");
    }

    @Override
    public void disconnect() {}

    @Override
    public void close() {
        if (incoming != null) {
            incoming.close();
        }
        if (outgoing != null) {
            outgoing.close();
        }
    }

    @Override
    public void onSidrReply(Sidr.Reply reply) {
        if (reply.status() == Sidr.SUCCESS) {
            id.raise(RDMA_CM_EVENT_ESTABLISHED, 0, EventParameters.datagram(reply, peer, id.options().typeOfService));
        } else {
            id.raise(RDMA_CM_EVENT_UNREACHABLE, reply.status(), EventParameters.datagram(reply.privateData()));
        }
    }

    @Override
    public void onUnreachable() {
        id.raise(RDMA_CM_EVENT_UNREACHABLE, -Errno.ETIMEDOUT);
    }
}
