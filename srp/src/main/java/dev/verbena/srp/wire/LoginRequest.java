package dev.verbena.srp.wire;

import java.nio.ByteBuffer;

/**
 * SRP_LOGIN_REQ, in a connection request's private data.
 *
 * @param maxIuBytes the longest IU that the initiator wants to send
 * @param formats the buffer formats that it needs
 */
public record LoginRequest(
        long tag, long maxIuBytes, int formats, int flags, int immediateOffset, PortId initiator, PortId target) {
    public static final int DIRECT_AND_INDIRECT = 0x06;
    public static final int KEEP_OTHER_CHANNELS = 0x01;
    public static final int WANTS_IMMEDIATE = 0x80;

    /** Where the fields lie. The RDMA CM leaves too little room for the original, so Linux packs it. */
    public enum Form {
        ORIGINAL(64, 0, 8, 16, 24, 26, 28, 32),
        RDMA_CM(56, 11, 0, 12, 8, 10, 48, 16);

        private final int bytes;
        private final int opcode;
        private final int tag;
        private final int maxIu;
        private final int formats;
        private final int flags;
        private final int immediateOffset;
        private final int ports;

        Form(int bytes, int opcode, int tag, int maxIu, int formats, int flags, int immediateOffset, int ports) {
            this.bytes = bytes;
            this.opcode = opcode;
            this.tag = tag;
            this.maxIu = maxIu;
            this.formats = formats;
            this.flags = flags;
            this.immediateOffset = immediateOffset;
            this.ports = ports;
        }
    }

    public static LoginRequest decode(byte[] data, Form form) throws SrpProtocolException {
        SrpProtocolException.checkLength("Its login request", data.length, form.bytes);
        if (data[form.opcode] != Iu.LOGIN_REQUEST) {
            throw new SrpProtocolException("Its private data is no SRP login request.");
        }
        ByteBuffer bytes = ByteBuffer.wrap(data);
        return new LoginRequest(
                bytes.getLong(form.tag),
                Integer.toUnsignedLong(bytes.getInt(form.maxIu)),
                bytes.getChar(form.formats),
                Byte.toUnsignedInt(data[form.flags]),
                bytes.getChar(form.immediateOffset),
                PortId.read(bytes, form.ports),
                PortId.read(bytes, form.ports + 16));
    }

    public byte[] encode(Form form) {
        ByteBuffer bytes = ByteBuffer.allocate(form.bytes)
                .putLong(form.tag, tag)
                .putInt(form.maxIu, (int) maxIuBytes)
                .putChar(form.formats, (char) formats)
                .put(form.flags, (byte) flags)
                .putChar(form.immediateOffset, (char) immediateOffset);
        initiator.write(bytes, form.ports);
        target.write(bytes, form.ports + 16);
        return bytes.array();
    }

    /** 0 closes the initiator's other channels, 1 keeps them, and the rest are reserved. */
    public int channelAction() {
        return flags & 3;
    }

    public boolean wantsImmediate() {
        return (flags & WANTS_IMMEDIATE) != 0;
    }
}
