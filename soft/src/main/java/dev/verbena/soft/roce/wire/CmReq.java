package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.support.InfinibandCodes;
import java.util.Arrays;
import java.util.Optional;

/** The fields of a CM connection request (REQ). */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
public record CmReq(
        long serviceId,
        int queuePair,
        int receivePsn,
        int inboundReadDepth,
        int outboundReadDepth,
        int mtu,
        byte[] privateData) {
    public static final int PRIVATE_BYTES = 92;

    /** About a second: how soon the listener's side is to repeat its reply. */
    private static final int CM_TIMEOUT = 18;

    private static final int CM_RETRIES = 15;
    private static final int HOP_LIMIT = 64;

    public static CmReq of(Mad mad) {
        return new CmReq(
                serviceId(mad),
                queuePair(mad),
                mad.threeBytesAt(44),
                mad.byteAt(35),
                mad.byteAt(39),
                InfinibandCodes.mtuBytes(mad.byteAt(50) >> 4),
                mad.slice(140, PRIVATE_BYTES));
    }

    public static CmOptions options(Mad mad) {
        return new CmOptions(
                mad.byteAt(95) >> 3,
                mad.byteAt(92),
                mad.byteAt(47) & 7,
                mad.byteAt(50) & 7,
                (mad.byteAt(43) & 1) != 0,
                (mad.byteAt(51) & 1 << 3) != 0);
    }

    public static long serviceId(Mad mad) {
        return mad.body.getLong(8);
    }

    public static int queuePair(Mad mad) {
        return mad.threeBytesAt(32);
    }

    /** Why a request cannot be served, whatever the program says. */
    public static Optional<CmRej> rejectReason(Mad mad, AddressVector from, AddressVector local) {
        int mtu = of(mad).mtu();
        if ((mad.byteAt(43) >> 1 & 3) != 0) {
            return Optional.of(CmRej.INVALID_TRANSPORT_TYPE);
        }
        if (!Arrays.equals(mad.slice(56, 16), from.gid()) || !Arrays.equals(mad.slice(72, 16), local.gid())) {
            return Optional.of(CmRej.INVALID_GID);
        }
        return !PathMtus.isValid(mtu) ? Optional.of(CmRej.INVALID_MTU) : Optional.empty();
    }

    public Mad encode(
            long transaction, int ownId, long guid, AddressVector local, AddressVector peer, CmOptions options) {
        Mad mad = CmMessage.message(CmMessage.REQ, transaction, ownId, 0);
        mad.body
                .putLong(8, serviceId)
                .putLong(16, guid)
                .putInt(32, queuePair << 8 | inboundReadDepth)
                .putInt(36, outboundReadDepth)
                .putInt(40, CM_TIMEOUT << 3 | (options.flowControl() ? 1 : 0))
                .putInt(44, receivePsn << 8 | CM_TIMEOUT << 3 | options.retryCount())
                .putChar(48, (char) 0xFFFF)
                .put(50, (byte) (InfinibandCodes.mtuCode(mtu) << 4 | options.rnrRetryCount()))
                .put(51, (byte) (CM_RETRIES << 4 | (options.srq() ? 1 << 3 : 0)))
                .putInt(52, -1) // RoCE has no LIDs, and sends the permissive one for both.
                .put(56, local.gid())
                .put(72, peer.gid())
                .put(92, (byte) options.trafficClass())
                .put(93, (byte) HOP_LIMIT)
                .put(95, (byte) (options.ackTimeout() << 3))
                .put(140, privateData);
        return mad;
    }
}
