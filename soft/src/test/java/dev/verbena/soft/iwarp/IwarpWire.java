package dev.verbena.soft.iwarp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/** iWARP's bytes, written from the RFCs with none of the provider's code, so that the two check each other. */
final class IwarpWire {
    static final int MARKERS = 0x80;
    static final int CRC = 0x40;
    static final int REJECT = 0x20;
    static final int ENHANCED = 0x10;
    static final int PEER_TO_PEER = 0x8000_0000;
    static final int SEND_RTR = 0x4000_0000;
    static final int WRITE_RTR = 0x8000;
    static final int READ_RTR = 0x4000;

    private IwarpWire() {}

    static byte[] request(int flags, int revision, byte[] data) {
        return startup("MPA ID Req Frame", flags, revision, data);
    }

    static byte[] reply(int flags, int revision, byte[] data) {
        return startup("MPA ID Rep Frame", flags, revision, data);
    }

    private static byte[] startup(String key, int flags, int revision, byte[] data) {
        return join(ascii(key), bytes(flags, revision, data.length >> 8, data.length), data);
    }

    static byte[] depths(int inbound, int outbound, int flags) {
        return word(inbound << 16 | outbound | flags);
    }

    static byte[] write(int key, long address, byte[] data) {
        return tagged(0xC1, 0x40, key, address, data);
    }

    static byte[] readResponse(int key, long address, byte[] data) {
        return tagged(0xC1, 0x42, key, address, data);
    }

    static byte[] send(int sequence, byte[] data) {
        return untagged(0x41, 0x43, 0, 0, sequence, 0, data);
    }

    static byte[] readRequest(int sequence, int size, int key, long address) {
        return untagged(
                0x41,
                0x41,
                0,
                1,
                sequence,
                0,
                join(word(7), doubleWord(0x1000), word(size), word(key), doubleWord(address)));
    }

    static byte[] terminate(int control, byte[] quoted) {
        return untagged(0x41, 0x47, 0, 2, 1, 0, join(word(control), quoted));
    }

    static byte[] tagged(int ddp, int rdmap, int key, long address, byte[] data) {
        return frame(join(bytes(ddp, rdmap), word(key), doubleWord(address), data));
    }

    static byte[] untagged(int ddp, int rdmap, int key, int queue, int sequence, int offset, byte[] data) {
        return frame(join(bytes(ddp, rdmap), word(key), word(queue), word(sequence), word(offset), data));
    }

    static byte[] frame(byte[] ulpdu) {
        byte[] body = join(bytes(ulpdu.length >> 8, ulpdu.length), ulpdu, new byte[-(ulpdu.length + 2) & 3]);
        CRC32C crc = new CRC32C();
        crc.update(body);
        return join(body, word(Integer.reverseBytes((int) crc.getValue())));
    }

    static byte[] ulpdu(byte[] frame) {
        return Arrays.copyOfRange(frame, 2, 2 + ByteBuffer.wrap(frame).getChar(0));
    }

    /** Splits a stream that ends between frames. */
    static List<byte[]> frames(byte[] stream) {
        List<byte[]> frames = new ArrayList<>();
        for (ByteBuffer rest = ByteBuffer.wrap(stream); rest.hasRemaining(); rest.get(frames.getLast())) {
            frames.add(new byte[(rest.getChar(rest.position()) + 5) / 4 * 4 + 4]);
        }
        return frames;
    }

    static int opcode(byte[] frame) {
        return frame[3] & 0xF;
    }

    /** A Terminate's layer, type and code. */
    static int reason(byte[] frame) {
        assertThat(opcode(frame)).as("the opcode of a Terminate").isEqualTo(7);
        return ByteBuffer.wrap(frame).getChar(20);
    }

    static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    private static byte[] doubleWord(long value) {
        return join(word((int) (value >> 32)), word((int) value));
    }

    private static byte[] word(int value) {
        return bytes(value >> 24, value >> 16, value >> 8, value);
    }

    private static byte[] bytes(int... values) {
        byte[] bytes = new byte[values.length];
        for (int at = 0; at < values.length; at++) {
            bytes[at] = (byte) values[at];
        }
        return bytes;
    }
}
