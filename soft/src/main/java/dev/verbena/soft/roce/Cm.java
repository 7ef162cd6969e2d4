package dev.verbena.soft.roce;

import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.support.InfinibandCodes;
import java.time.Duration;

/** What the connection manager's messages have in common, and the ones that have little more. */
final class Cm {
    static final int CLASS = 0x07;

    static final int REQ = 0x10;
    static final int MRA = 0x11;
    static final int REJ = 0x12;
    static final int REP = 0x13;
    static final int RTU = 0x14;
    static final int DREQ = 0x15;
    static final int DREP = 0x16;

    private static final int VERSION = 2;
    private static final int SEND = 0x03;

    private Cm() {}

    static boolean isKnown(Mad mad) {
        return mad.classVersion() == VERSION
                && mad.method() == SEND
                && mad.attribute() >= REQ
                && mad.attribute() <= DREP;
    }

    /** A message with the communication IDs of its sender and its receiver, and zeros for the rest. */
    static Mad message(int attribute, long transaction, int ownId, int peerId) {
        Mad mad = Mad.of(ManagementDatagram.of(CLASS, VERSION, SEND, attribute), transaction);
        mad.body.putInt(0, ownId).putInt(4, peerId);
        return mad;
    }

    static int senderId(Mad mad) {
        return mad.body.getInt(0);
    }

    /** 0 in a request, and in a rejection from a caller that has had no reply. */
    static int receiverId(Mad mad) {
        return mad.attribute() == REQ ? 0 : mad.body.getInt(4);
    }

    /** Says that a request has come, and how long its answer may take. */
    static Mad receipt(Mad request, int ownId, Duration wait) {
        Mad mad = message(MRA, request.transaction(), ownId, senderId(request));
        mad.body.put(9, (byte) (InfinibandCodes.timeoutCode(wait) << 3));
        return mad;
    }

    static Mad disconnectRequest(long transaction, int ownId, int peerId, int peerQueuePair, byte[] privateData) {
        Mad mad = message(DREQ, transaction, ownId, peerId);
        mad.body.putInt(8, peerQueuePair << 8).put(12, privateData);
        return mad;
    }

    static byte[] disconnectData(Mad request) {
        return request.slice(12, 220);
    }

    static int queuePairToDisconnect(Mad request) {
        return request.threeBytesAt(8);
    }

    static Mad disconnectReply(Mad request) {
        return message(DREP, request.transaction(), receiverId(request), senderId(request));
    }
}
