package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbAhAttr;
import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbQpAttr;
import dev.verbena.soft.ib.IbQpInitAttr;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.uverbs.abi.IbUserVerbs.ModifyQp;
import dev.verbena.uverbs.abi.IbUserVerbs.QpDest;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryQpResp;
import java.lang.foreign.MemorySegment;

/** A queue pair's attributes, as MODIFY_QP and QUERY_QP carry them. */
final class QpAttributes {
    private QpAttributes() {}

    /** A member that the mask does not name may hold anything. */
    static IbQpAttr read(MemorySegment request, int mask) throws IbException {
        IbQpAttr attr = new IbQpAttr();
        if ((mask & IbQpAttr.STATE) != 0) {
            attr.qpState = IbQpState.of(ModifyQp.QP_STATE.getInt(request));
        }
        if ((mask & IbQpAttr.CUR_STATE) != 0) {
            attr.curQpState = IbQpState.of(ModifyQp.CUR_QP_STATE.getInt(request));
        }
        attr.ahAttr = readPath(ModifyQp.DEST.slice(request));
        attr.enSqdAsyncNotify = ModifyQp.EN_SQD_ASYNC_NOTIFY.get(request) != 0;
        attr.qpAccessFlags = ModifyQp.QP_ACCESS_FLAGS.getInt(request);
        attr.pkeyIndex = ModifyQp.PKEY_INDEX.getInt(request);
        attr.portNum = ModifyQp.PORT_NUM.getInt(request);
        attr.qkey = ModifyQp.QKEY.getInt(request);
        attr.pathMtu = ModifyQp.PATH_MTU.getInt(request);
        attr.pathMigState = ModifyQp.PATH_MIG_STATE.getInt(request);
        attr.timeout = ModifyQp.TIMEOUT.getInt(request);
        attr.retryCnt = ModifyQp.RETRY_CNT.getInt(request);
        attr.rnrRetry = ModifyQp.RNR_RETRY.getInt(request);
        attr.minRnrTimer = ModifyQp.MIN_RNR_TIMER.getInt(request);
        attr.rqPsn = ModifyQp.RQ_PSN.getInt(request);
        attr.sqPsn = ModifyQp.SQ_PSN.getInt(request);
        attr.maxRdAtomic = ModifyQp.MAX_RD_ATOMIC.getInt(request);
        attr.maxDestRdAtomic = ModifyQp.MAX_DEST_RD_ATOMIC.getInt(request);
        attr.destQpNum = ModifyQp.DEST_QP_NUM.getInt(request);
        return attr;
    }

    static void write(IbQpAttr attr, IbQpInitAttr init, MemorySegment response) {
        QueryQpResp.QP_STATE.set(response, attr.qpState.code());
        QueryQpResp.CUR_QP_STATE.set(response, attr.qpState.code());
        writePath(attr.ahAttr, QueryQpResp.DEST.slice(response));
        QueryQpResp.SQ_DRAINING.set(response, attr.sqDraining ? 1 : 0);
        QueryQpResp.QP_ACCESS_FLAGS.set(response, attr.qpAccessFlags);
        QueryQpResp.PKEY_INDEX.set(response, attr.pkeyIndex);
        QueryQpResp.PORT_NUM.set(response, attr.portNum);
        QueryQpResp.QKEY.set(response, attr.qkey);
        QueryQpResp.PATH_MTU.set(response, attr.pathMtu);
        QueryQpResp.PATH_MIG_STATE.set(response, attr.pathMigState);
        QueryQpResp.TIMEOUT.set(response, attr.timeout);
        QueryQpResp.RETRY_CNT.set(response, attr.retryCnt);
        QueryQpResp.RNR_RETRY.set(response, attr.rnrRetry);
        QueryQpResp.MIN_RNR_TIMER.set(response, attr.minRnrTimer);
        QueryQpResp.RQ_PSN.set(response, attr.rqPsn);
        QueryQpResp.SQ_PSN.set(response, attr.sqPsn);
        QueryQpResp.MAX_RD_ATOMIC.set(response, attr.maxRdAtomic);
        QueryQpResp.MAX_DEST_RD_ATOMIC.set(response, attr.maxDestRdAtomic);
        QueryQpResp.DEST_QP_NUM.set(response, attr.destQpNum);
        QueryQpResp.MAX_SEND_WR.set(response, init.cap().maxSendWr());
        QueryQpResp.MAX_RECV_WR.set(response, init.cap().maxRecvWr());
        QueryQpResp.MAX_SEND_SGE.set(response, init.cap().maxSendSge());
        QueryQpResp.MAX_RECV_SGE.set(response, init.cap().maxRecvSge());
        QueryQpResp.MAX_INLINE_DATA.set(response, init.cap().maxInlineData());
        QueryQpResp.SQ_SIG_ALL.set(response, init.sqSigAll() ? 1 : 0);
    }

    private static IbAhAttr readPath(MemorySegment dest) {
        return new IbAhAttr(
                QpDest.IS_GLOBAL.get(dest) != 0,
                QpDest.DGID.getBytes(dest),
                QpDest.SGID_INDEX.getInt(dest),
                QpDest.FLOW_LABEL.getInt(dest),
                QpDest.HOP_LIMIT.getInt(dest),
                QpDest.TRAFFIC_CLASS.getInt(dest),
                QpDest.SL.getInt(dest),
                QpDest.PORT_NUM.getInt(dest));
    }

    private static void writePath(IbAhAttr path, MemorySegment dest) {
        QpDest.IS_GLOBAL.set(dest, path.isGlobal() ? 1 : 0);
        QpDest.DGID.setBytes(dest, path.dgid());
        QpDest.SGID_INDEX.set(dest, path.sgidIndex());
        QpDest.FLOW_LABEL.set(dest, path.flowLabel());
        QpDest.HOP_LIMIT.set(dest, path.hopLimit());
        QpDest.TRAFFIC_CLASS.set(dest, path.trafficClass());
        QpDest.SL.set(dest, path.sl());
        QpDest.PORT_NUM.set(dest, path.portNum());
    }
}
