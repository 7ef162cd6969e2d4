package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaCma.IBV_RATE_10_GBPS;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_UDP_QKEY;
import static java.util.Objects.requireNonNull;

import dev.verbena.soft.ib.IbAccess;
import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbQpAttr;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.soft.roce.cm.CmId;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.uverbs.abi.RdmaUserCm.AhAttr;
import dev.verbena.uverbs.abi.RdmaUserCm.PathRec;
import dev.verbena.uverbs.abi.RdmaUserCm.QpAttr;
import dev.verbena.uverbs.abi.RdmaUserCm.QueryRouteResp;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.support.InfinibandCodes;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** The responses to QUERY_ROUTE and INIT_QP_ATTR. */
final class Queries {
    private static final int DEFAULT_PKEY = 0xFFFF;
    private static final int HOP_LIMIT = 64;

    /** The selector of a path record's value that means "exactly". */
    private static final int EXACTLY = 2;

    private Queries() {}

    static void writeRoute(MemorySegment response, RdmaCm cm, RdmaId id) {
        Sockaddrs.write(QueryRouteResp.SRC_ADDR.slice(response), id.local());
        Sockaddrs.write(QueryRouteResp.DST_ADDR.slice(response), id.remote());
        if (!id.hasDevice()) {
            return;
        }
        QueryRouteResp.NODE_GUID.setBytes(
                response,
                ByteBuffer.allocate(Long.BYTES).putLong(cm.device.nodeGuid()).array());
        QueryRouteResp.PORT_NUM.set(response, IbDevice.PORT_NUM);
        MemorySegment path = QueryRouteResp.IB_ROUTE.slice(response);
        PathRec.SGID.setBytes(path, cm.device.gid());
        PathRec.PKEY.set(path, DEFAULT_PKEY);
        InetSocketAddress remote = id.remote();
        if (remote != null) {
            PathRec.DGID.setBytes(
                    path, PortAddress.of(peerOf(cm, id, remote.getAddress())).gid());
        }
        if (id.state() == RdmaId.State.ROUTE_RESOLVED || id.state() == RdmaId.State.CONNECT) {
            QueryRouteResp.NUM_PATHS.set(response, 1);
            writePath(path, cm.device, id);
        }
    }

    /** Until an ID connects, an address of this host stands for our own device. */
    private static InetAddress peerOf(RdmaCm cm, RdmaId id, InetAddress remote) {
        CmExchange exchange = id.exchangeIfAny();
        if (exchange != null) {
            return exchange.peer().host;
        }
        return cm.router.isLocal(remote) ? cm.router.device() : remote;
    }

    private static void writePath(MemorySegment path, IbDevice device, RdmaId id) {
        CmId.Attributes agreed = id.exchangeIfAny() instanceof Connection connection
                ? connection.cmId().attributes()
                : null;
        PathRec.REVERSIBLE.set(path, 1);
        PathRec.HOP_LIMIT.set(path, HOP_LIMIT);
        PathRec.TRAFFIC_CLASS.set(path, agreed == null ? id.options().typeOfService : agreed.trafficClass());
        PathRec.MTU_SELECTOR.set(path, EXACTLY);
        PathRec.MTU.set(path, InfinibandCodes.mtuCode(agreed == null ? device.activeMtu() : agreed.mtu()));
        PathRec.RATE_SELECTOR.set(path, EXACTLY);
        PathRec.RATE.set(path, IBV_RATE_10_GBPS);
        PathRec.PACKET_LIFE_TIME_SELECTOR.set(path, EXACTLY);
        int ackTimeout = agreed == null ? id.options().ackTimeoutToPropose() : agreed.ackTimeout();
        PathRec.PACKET_LIFE_TIME.set(path, Math.max(0, ackTimeout - 1));
    }

    /** The attributes and mask with which the program moves its queue pair to a state. */
    static void writeQpAttr(MemorySegment response, RdmaId id, long state) throws ErrnoException {
        id.require(id.hasDevice() && state <= IbQpState.ERR.code(), "give attributes for queue pair state " + state);
        int mask = id.exchangeIfAny() instanceof Connection connection
                ? writeConnected(response, connection, state)
                : writeUnconnected(response, id);
        QpAttr.QP_STATE.set(response, state);
        QpAttr.QP_ATTR_MASK.set(response, IbQpAttr.STATE | mask);
    }

    /** Linux gives those for INIT, whichever state is asked for. */
    private static int writeUnconnected(MemorySegment response, RdmaId id) {
        QpAttr.PORT_NUM.set(response, IbDevice.PORT_NUM);
        QpAttr.QKEY.set(response, id.isDatagram() ? RDMA_UDP_QKEY : 0);
        return IbQpAttr.PKEY_INDEX | IbQpAttr.PORT | (id.isDatagram() ? IbQpAttr.QKEY : IbQpAttr.ACCESS_FLAGS);
    }

    private static int writeConnected(MemorySegment response, Connection connection, long state) throws ErrnoException {
        RdmaId id = connection.id();
        CmId cmId = connection.cmId();
        CmId.Attributes known = cmId.attributes();
        id.require(cmId.state() != CmId.State.ENDED, "give attributes after its connection has ended");
        if (state == IbQpState.INIT.code()) {
            int reads = known == null ? cmId.request().responderResources() : known.responderResources();
            QpAttr.QP_ACCESS_FLAGS.set(
                    response, IbAccess.REMOTE_WRITE | (reads > 0 ? IbAccess.REMOTE_READ | IbAccess.REMOTE_ATOMIC : 0));
            return writeUnconnected(response, id);
        }
        id.require(
                known != null && (state == IbQpState.RTR.code() || state == IbQpState.RTS.code()),
                "give attributes for queue pair state " + state);
        CmId.Attributes agreed = requireNonNull(known);
        if (state == IbQpState.RTR.code()) {
            writeAhAttr(QpAttr.AH_ATTR.slice(response), cmId.peer(), agreed.trafficClass());
            QpAttr.PATH_MTU.set(response, InfinibandCodes.mtuCode(agreed.mtu()));
            QpAttr.DEST_QP_NUM.set(response, agreed.remoteQueuePair());
            QpAttr.RQ_PSN.set(response, agreed.receivePsn());
            QpAttr.MAX_DEST_RD_ATOMIC.set(response, agreed.responderResources());
            // As on Linux, the RNR NAK timer is 0, which means 655 ms.
            return IbQpAttr.AV
                    | IbQpAttr.PATH_MTU
                    | IbQpAttr.DEST_QPN
                    | IbQpAttr.RQ_PSN
                    | IbQpAttr.MAX_DEST_RD_ATOMIC
                    | IbQpAttr.MIN_RNR_TIMER;
        }
        QpAttr.SQ_PSN.set(response, agreed.sendPsn());
        QpAttr.RETRY_CNT.set(response, agreed.retryCount());
        QpAttr.RNR_RETRY.set(response, agreed.rnrRetryCount());
        QpAttr.MAX_RD_ATOMIC.set(response, agreed.initiatorDepth());
        QpAttr.TIMEOUT.set(response, id.options().ackTimeoutOr(agreed.ackTimeout()));
        return IbQpAttr.SQ_PSN | IbQpAttr.RETRY_CNT | IbQpAttr.RNR_RETRY | IbQpAttr.MAX_QP_RD_ATOMIC | IbQpAttr.TIMEOUT;
    }

    static void writeAhAttr(MemorySegment struct, AddressVector peer, int trafficClass) {
        AhAttr.DGID.setBytes(struct, PortAddress.of(peer.host).gid());
        AhAttr.HOP_LIMIT.set(struct, HOP_LIMIT);
        AhAttr.TRAFFIC_CLASS.set(struct, trafficClass);
        AhAttr.IS_GLOBAL.set(struct, 1);
        AhAttr.PORT_NUM.set(struct, IbDevice.PORT_NUM);
    }
}
