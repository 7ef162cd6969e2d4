package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.support.InfinibandCodes;
import java.time.Duration;

/** The attribute IDs and common fields of CM messages, and the layouts of MRA, DREQ and DREP. */
public final class CmMessage {
    public static final int CLASS = 0x07;

    public static final int REQ = 0x10;
    public static final int MRA = 0x11;
    public static final int REJ = 0x12;
    public static final int REP = 0x13;
    public static final int RTU = 0x14;
    public static final int DREQ = 0x15;
    public static final int DREP = 0x16;

    private static final int VERSION = 2;
    private static final int SEND = 0x03;

    private CmMessage() {}

    public static boolean isKnown(Mad mad) {
        return isSend(mad) && mad.attribute() >= REQ && mad.attribute() <= DREP;
    }

    static boolean isSend(Mad mad) {
        return mad.classVersion() == VERSION && mad.method() == SEND;
    }

    /** A message with the communication IDs of its sender and its receiver, and zeros for the rest. */
    public static Mad message(int attribute, long transaction, int ownId, int peerId) {
        Mad mad = Mad.of(ManagementDatagram.of(CLASS, VERSION, SEND, attribute), transaction);
        mad.body.putInt(0, ownId).putInt(4, peerId);
        return mad;
    }

    public static int senderId(Mad mad) {
        return mad.body.getInt(0);
    }

    /** 0 in a REQ, and in a REJ from an active side that has had no REP. */
    public static int receiverId(Mad mad) {
        return mad.attribute() == REQ ? 0 : mad.body.getInt(4);
    }

    /** A message receipt acknowledgement: the REQ or REP has arrived, and its answer may take this long. */
    public static Mad mra(Mad request, int ownId, Duration wait) {
        Mad mad = message(MRA, request.transaction(), ownId, senderId(request));
        mad.body.put(8, (byte) (request.attribute() == REP ? 1 << 6 : 0)).put(9, (byte)
                (InfinibandCodes.timeoutCode(wait) << 3));
        return mad;
    }

    public static Mad dreq(long transaction, int ownId, int peerId, int peerQueuePair, byte[] privateData) {
        Mad mad = message(DREQ, transaction, ownId, peerId);
        mad.body.putInt(8, peerQueuePair << 8).put(12, privateData);
        return mad;
    }

    public static byte[] disconnectData(Mad request) {
        return request.slice(12, 220);
    }

    public static int queuePairToDisconnect(Mad request) {
        return request.threeBytesAt(8);
    }

    public static Mad drep(Mad request) {
        return message(DREP, request.transaction(), receiverId(request), senderId(request));
    }
}
