package dev.verbena.soft.ib;

import dev.verbena.soft.roce.wire.Psn;

/** {@code struct ib_qp_attr} and the bits of its mask. Timers and the path MTU are in InfiniBand's codes. */
public final class IbQpAttr {
    public static final int STATE = 1;
    public static final int CUR_STATE = 1 << 1;
    public static final int EN_SQD_ASYNC_NOTIFY = 1 << 2;
    public static final int ACCESS_FLAGS = 1 << 3;
    public static final int PKEY_INDEX = 1 << 4;
    public static final int PORT = 1 << 5;
    public static final int QKEY = 1 << 6;
    public static final int AV = 1 << 7;
    public static final int PATH_MTU = 1 << 8;
    public static final int TIMEOUT = 1 << 9;
    public static final int RETRY_CNT = 1 << 10;
    public static final int RNR_RETRY = 1 << 11;
    public static final int RQ_PSN = 1 << 12;
    public static final int MAX_QP_RD_ATOMIC = 1 << 13;
    public static final int ALT_PATH = 1 << 14;
    public static final int MIN_RNR_TIMER = 1 << 15;
    public static final int SQ_PSN = 1 << 16;
    public static final int MAX_DEST_RD_ATOMIC = 1 << 17;
    public static final int PATH_MIG_STATE = 1 << 18;
    public static final int CAP = 1 << 19;
    public static final int DEST_QPN = 1 << 20;

    public IbQpState qpState = IbQpState.RESET;
    public IbQpState curQpState = IbQpState.RESET;
    public boolean enSqdAsyncNotify;
    public boolean sqDraining;
    public int qpAccessFlags;
    public int pkeyIndex;
    public int portNum;
    public int qkey;
    public IbAhAttr ahAttr = IbAhAttr.NONE;
    public int pathMtu;
    public int timeout;
    public int retryCnt;
    public int rnrRetry;
    public int rqPsn;
    public int maxRdAtomic;
    public int minRnrTimer;
    public int sqPsn;
    public int maxDestRdAtomic;
    public int pathMigState;
    public int destQpNum;

    /** Takes the attributes that the mask names, but for the state. */
    void copyFrom(IbQpAttr other, int mask) {
        enSqdAsyncNotify = (mask & EN_SQD_ASYNC_NOTIFY) != 0 ? other.enSqdAsyncNotify : enSqdAsyncNotify;
        qpAccessFlags = (mask & ACCESS_FLAGS) != 0 ? other.qpAccessFlags : qpAccessFlags;
        pkeyIndex = (mask & PKEY_INDEX) != 0 ? other.pkeyIndex : pkeyIndex;
        portNum = (mask & PORT) != 0 ? other.portNum : portNum;
        qkey = (mask & QKEY) != 0 ? other.qkey : qkey;
        ahAttr = (mask & AV) != 0 ? other.ahAttr : ahAttr;
        pathMtu = (mask & PATH_MTU) != 0 ? other.pathMtu : pathMtu;
        timeout = (mask & TIMEOUT) != 0 ? other.timeout : timeout;
        retryCnt = (mask & RETRY_CNT) != 0 ? other.retryCnt : retryCnt;
        rnrRetry = (mask & RNR_RETRY) != 0 ? other.rnrRetry : rnrRetry;
        rqPsn = (mask & RQ_PSN) != 0 ? other.rqPsn & Psn.MASK : rqPsn;
        maxRdAtomic = (mask & MAX_QP_RD_ATOMIC) != 0 ? other.maxRdAtomic : maxRdAtomic;
        minRnrTimer = (mask & MIN_RNR_TIMER) != 0 ? other.minRnrTimer : minRnrTimer;
        sqPsn = (mask & SQ_PSN) != 0 ? other.sqPsn & Psn.MASK : sqPsn;
        maxDestRdAtomic = (mask & MAX_DEST_RD_ATOMIC) != 0 ? other.maxDestRdAtomic : maxDestRdAtomic;
        pathMigState = (mask & PATH_MIG_STATE) != 0 ? other.pathMigState : pathMigState;
        destQpNum = (mask & DEST_QPN) != 0 ? other.destQpNum : destQpNum;
    }
}
