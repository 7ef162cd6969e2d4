package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.spi.WorkRequest;

/**
 * The opcodes of the base transport header for RC, UC and UD, and the headers and position in a message that each implies.
 */
public final class BthOpcode {
    public static final int SEND_FIRST = 0x00;
    public static final int WRITE_FIRST = 0x06;
    public static final int WRITE_ONLY = 0x0A;
    static final int WRITE_ONLY_IMMEDIATE = 0x0B;
    public static final int READ_REQUEST = 0x0C;
    static final int RESPONSE_FIRST = 0x0D;
    static final int RESPONSE_MIDDLE = 0x0E;
    static final int RESPONSE_LAST = 0x0F;
    static final int RESPONSE_ONLY = 0x10;
    public static final int ACKNOWLEDGE = 0x11;
    public static final int ATOMIC_ACKNOWLEDGE = 0x12;
    public static final int COMPARE_SWAP = 0x13;
    public static final int FETCH_ADD = 0x14;
    public static final int SEND_LAST_INVALIDATE = 0x16;
    public static final int SEND_ONLY_INVALIDATE = 0x17;
    public static final int ATOMIC_WRITE = 0x1D;
    /** Added to the opcode of an RC Send or Write, it gives that of UC. */
    public static final int UC = 0x20;

    public static final int DATAGRAM_SEND = 0x64;
    public static final int DATAGRAM_SEND_IMMEDIATE = 0x65;

    // Traits. From RETH on, they name the headers that follow the base header.
    public static final int FIRST = 1;
    public static final int LAST = 1 << 1;
    public static final int SEND = 1 << 2;
    public static final int WRITE = 1 << 3;
    public static final int RESPONSE = 1 << 4;
    public static final int PAYLOAD = 1 << 5;
    public static final int RETH = 1 << 6;
    public static final int AETH = 1 << 7;
    public static final int DETH = 1 << 8;
    public static final int ATOMIC = 1 << 9;
    static final int ORIGINAL = 1 << 10;
    public static final int IMMEDIATE = 1 << 11;
    public static final int INVALIDATE = 1 << 12;

    /** A trait that adds no header. */
    public static final int UNRELIABLE_CONNECTED = 1 << 13;

    private static final int ONLY = FIRST | LAST;
    private static final int[] TRAITS = new int[256];
    private static final int[] HEADER_BYTES = new int[256];

    static {
        int[] positions = {FIRST, 0, LAST, LAST | IMMEDIATE, ONLY, ONLY | IMMEDIATE};
        for (int at = 0; at < positions.length; at++) {
            define(SEND_FIRST + at, SEND | PAYLOAD | positions[at]);
            define(WRITE_FIRST + at, WRITE | PAYLOAD | positions[at] | ((positions[at] & FIRST) != 0 ? RETH : 0));
        }
        for (int opcode = SEND_FIRST; opcode <= WRITE_ONLY_IMMEDIATE; opcode++) {
            define(UC + opcode, TRAITS[opcode] | UNRELIABLE_CONNECTED);
        }
        define(ATOMIC_WRITE, ONLY | RETH | PAYLOAD);
        define(READ_REQUEST, ONLY | RETH);
        define(RESPONSE_FIRST, RESPONSE | PAYLOAD | FIRST | AETH);
        define(RESPONSE_MIDDLE, RESPONSE | PAYLOAD);
        define(RESPONSE_LAST, RESPONSE | PAYLOAD | LAST | AETH);
        define(RESPONSE_ONLY, RESPONSE | PAYLOAD | ONLY | AETH);
        define(ACKNOWLEDGE, RESPONSE | ONLY | AETH);
        define(ATOMIC_ACKNOWLEDGE, RESPONSE | ONLY | AETH | ORIGINAL);
        define(COMPARE_SWAP, ONLY | ATOMIC);
        define(FETCH_ADD, ONLY | ATOMIC);
        define(SEND_LAST_INVALIDATE, SEND | PAYLOAD | LAST | INVALIDATE);
        define(SEND_ONLY_INVALIDATE, SEND | PAYLOAD | ONLY | INVALIDATE);
        define(DATAGRAM_SEND, SEND | PAYLOAD | ONLY | DETH);
        define(DATAGRAM_SEND_IMMEDIATE, SEND | PAYLOAD | ONLY | DETH | IMMEDIATE);
    }

    private BthOpcode() {}

    private static void define(int opcode, int traits) {
        TRAITS[opcode] = traits;
        HEADER_BYTES[opcode] = RocePacket.BASE_HEADER_BYTES
                + (has(opcode, RETH) ? 16 : 0)
                + (has(opcode, ATOMIC) ? 28 : 0)
                + (has(opcode, DETH | ORIGINAL) ? 8 : 0)
                + (has(opcode, AETH | IMMEDIATE | INVALIDATE) ? 4 : 0);
    }

    /** Whether the opcode has any of the traits. */
    public static boolean has(int opcode, int traits) {
        return (TRAITS[opcode] & traits) != 0;
    }

    /** The bytes ahead of the payload, or 0 for an opcode that is not known. */
    static int headerBytes(int opcode) {
        return HEADER_BYTES[opcode];
    }

    /** The opcode of one packet of a Send or Write. */
    public static int of(WorkRequest request, boolean first, boolean last) {
        int base = request.opcode == Opcode.SEND ? SEND_FIRST : WRITE_FIRST;
        if (!last) {
            return first ? base : base + 1;
        }
        if (request.invalidates) {
            return first ? SEND_ONLY_INVALIDATE : SEND_LAST_INVALIDATE;
        }
        return base + (first ? 4 : 2) + (request.hasImmediate ? 1 : 0);
    }

    public static int ofResponse(boolean first, boolean last) {
        if (first) {
            return last ? RESPONSE_ONLY : RESPONSE_FIRST;
        }
        return last ? RESPONSE_LAST : RESPONSE_MIDDLE;
    }
}
