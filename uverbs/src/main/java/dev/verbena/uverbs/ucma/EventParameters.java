package dev.verbena.uverbs.ucma;

import dev.verbena.soft.roce.cm.CmId;
import dev.verbena.soft.roce.cm.CmParameters;
import dev.verbena.soft.roce.cm.CmRequest;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.soft.roce.wire.Sidr;
import dev.verbena.uverbs.abi.RdmaUserCm.ConnParam;
import dev.verbena.uverbs.abi.RdmaUserCm.UdParam;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** Writers of an event's parameters. As on Linux, private data comes at the full length of its field in the MAD. */
final class EventParameters {
    private EventParameters() {}

    static Consumer<MemorySegment> of(CmRequest request) {
        byte[] data = CmaHeader.withoutHeader(request.privateData());
        return request instanceof CmId id ? connection(id.request().withPrivateData(data)) : datagram(data);
    }

    /** The read depths are given from this end's side, so that a program can accept with them unchanged. */
    static Consumer<MemorySegment> connection(CmParameters peer) {
        return rejection(peer.privateData()).andThen(struct -> {
            ConnParam.QP_NUM.set(struct, peer.queuePair());
            ConnParam.RESPONDER_RESOURCES.set(struct, peer.initiatorDepth());
            ConnParam.INITIATOR_DEPTH.set(struct, peer.responderResources());
            ConnParam.SRQ.set(struct, peer.options().srq() ? 1 : 0);
            ConnParam.FLOW_CONTROL.set(struct, peer.options().flowControl() ? 1 : 0);
            ConnParam.RETRY_COUNT.set(struct, peer.options().retryCount());
            ConnParam.RNR_RETRY_COUNT.set(struct, peer.options().rnrRetryCount());
        });
    }

    static Consumer<MemorySegment> rejection(byte[] privateData) {
        return struct -> {
            ConnParam.PRIVATE_DATA.setBytes(struct, privateData);
            ConnParam.PRIVATE_DATA_LEN.set(struct, privateData.length);
        };
    }

    static Consumer<MemorySegment> datagram(Sidr.Reply reply, AddressVector peer, int trafficClass) {
        return datagram(reply.privateData()).andThen(struct -> {
            UdParam.QP_NUM.set(struct, reply.queuePair());
            UdParam.QKEY.set(struct, reply.queueKey());
            Queries.writeAhAttr(UdParam.AH_ATTR.slice(struct), peer, trafficClass);
        });
    }

    static Consumer<MemorySegment> datagram(byte[] privateData) {
        return struct -> {
            UdParam.PRIVATE_DATA.setBytes(struct, privateData);
            UdParam.PRIVATE_DATA_LEN.set(struct, privateData.length);
        };
    }
}
