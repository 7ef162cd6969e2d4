package dev.verbena.sdp.wire;

import org.jspecify.annotations.Nullable;

/** SDP's messages, by their MID. */
public enum MessageType {
    HELLO(0x00, "Hello", 0),
    HELLO_ACK(0x01, "HelloAck", 0),
    DIS_CONN(0x02, "DisConn", 0),
    ABORT_CONN(0x03, "AbortConn", 0),
    SEND_SM(0x04, "SendSm", 0),
    RDMA_WR_COMPL(0x05, "RdmaWrCompl", 4),
    RDMA_RD_COMPL(0x06, "RdmaRdCompl", 4),
    MODE_CHANGE(0x07, "ModeChange", 4),
    SRC_AVAIL_CANCEL(0x08, "SrcAvailCancel", 0),
    SINK_AVAIL_CANCEL(0x09, "SinkAvailCancel", 0),
    SINK_CANCEL_ACK(0x0A, "SinkCancelAck", 0),
    CH_RCV_BUF(0x0B, "ChRcvBuf", 4),
    CH_RCV_BUF_ACK(0x0C, "ChRcvBufAck", 4),
    SUSP_COMM(0x0D, "SuspComm", 8),
    SUSP_COMM_ACK(0x0E, "SuspCommAck", 0),
    SINK_AVAIL(0xFD, "SinkAvail", 20),
    SRC_AVAIL(0xFE, "SrcAvail", 16),
    DATA(0xFF, "Data", 0);

    private static final @Nullable MessageType[] BY_ID = new MessageType[256];

    static {
        for (MessageType type : values()) {
            BY_ID[type.id] = type;
        }
    }

    private final int id;
    private final String title;
    private final int extensionBytes;

    MessageType(int id, String title, int extensionBytes) {
        this.id = id;
        this.title = title;
        this.extensionBytes = extensionBytes;
    }

    static MessageType of(byte id) throws SdpViolation {
        MessageType type = BY_ID[id & 0xFF];
        if (type == null) {
            throw new SdpViolation("It sent a message of the unknown type 0x%02x.".formatted(id));
        }
        return type;
    }

    public byte id() {
        return (byte) id;
    }

    /** The base header and this type's own, after which any bytes of the stream follow. */
    public int headerBytes() {
        return Bsdh.BYTES + extensionBytes;
    }

    @Override
    public String toString() {
        return title;
    }
}
