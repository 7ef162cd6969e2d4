package dev.verbena.uverbs.verbs.ring;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbWc;
import dev.verbena.uverbs.abi.IbUserVerbs.Wc;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** A completion queue's entries. */
public final class CompletionRing {
    private static final ValueLayout.OfInt BIG_ENDIAN_INT = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);

    /** On RoCE, Mellanox's adapters put a datagram's kind in {@code sl}, and UCX 1.13 drops those of the wrong kind. */
    private static final int SL_ROCE_V2_IPV6 = 1;

    private static final int SL_ROCE_V2_IPV4 = 2;

    private final int datagramSl;
    private Ring ring;
    private int producer;

    public CompletionRing(RingFile file, int entries, boolean ipv4) throws ErrnoException {
        datagramSl = ipv4 ? SL_ROCE_V2_IPV4 : SL_ROCE_V2_IPV6;
        ring = new Ring(file, entries, Wc.STRUCT.size());
    }

    public int capacity() {
        return ring.capacity();
    }

    private int size() {
        return ring.wrap(producer - ring.consumer());
    }

    /** Returns false if the ring is full. */
    public boolean add(IbWc completion) {
        if (size() == ring.capacity()) {
            return false;
        }
        MemorySegment memory = ring.memory();
        long at = ring.slot(producer);
        Wc.WR_ID.set(memory, at, completion.wrId);
        Wc.STATUS.set(memory, at, completion.status.code());
        Wc.OPCODE.set(memory, at, completion.opcode);
        Wc.BYTE_LEN.set(memory, at, completion.byteLen);
        if ((completion.wcFlags & IbWc.WITH_IMM) != 0) {
            memory.set(BIG_ENDIAN_INT, at + Wc.EX.offset(), completion.immData);
        } else {
            Wc.EX.set(memory, at, (completion.wcFlags & IbWc.WITH_INV) != 0 ? completion.invalidateRkey : 0);
        }
        Wc.QP_NUM.set(memory, at, completion.qpNum);
        Wc.SRC_QP.set(memory, at, completion.srcQp);
        Wc.WC_FLAGS.set(memory, at, completion.wcFlags);
        Wc.SL.set(memory, at, (completion.wcFlags & IbWc.GRH) != 0 ? datagramSl : 0);
        Wc.PORT_NUM.set(memory, at, IbDevice.PORT_NUM);
        producer = ring.wrap(producer + 1);
        ring.setProducer(producer);
        return true;
    }

    /** Moves the completions to a new ring, which the program then has to map. */
    public void resize(int entries) throws ErrnoException {
        int count = size();
        ring = ring.resize(entries, producer - count, count);
        producer = count;
    }

    public void describe(MemorySegment mminfo) {
        ring.describe(mminfo);
    }

    public void free() {
        ring.free();
    }
}
