package dev.verbena.soft.roce;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Faults;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.spi.Rights;
import dev.verbena.verbs.support.InfinibandCodes;
import java.util.Arrays;

/** The half of a connection that carries out the peer's requests: in order, and each once. */
final class Responder {
    private static final long NO_GAP = Long.MAX_VALUE;
    private static final long MAX_MESSAGE_BYTES = 1L << 31;

    final Acknowledger acknowledger;
    private final ReliableLink link;
    private final SoftQueuePair queuePair;
    private final Landing landing;
    private final Replies replies;
    private final Target target;
    private final int notReady;
    private long expected;
    private int messages;

    /** The last packet that came from beyond a gap, until that is filled. */
    private long lastStray = NO_GAP;

    private boolean awaitsReceive;

    /** The sequence number and the result of each of the last atomics, as a ring that is made for the first. */
    private long[] atomics = {};

    private int nextAtomic;

    /** The keys of the last Reads that needed one, as a ring that is made for the first. */
    private int[] readKeys = {};

    private int nextReadKey;

    Responder(ReliableLink link) {
        this.link = link;
        queuePair = link.queuePair;
        expected = link.path.receivePsn();
        landing = new Landing(queuePair, link.path.mtu());
        target = new Target(queuePair);
        replies = new Replies(link, this);
        acknowledger = new Acknowledger(link, this, replies);
        notReady = Syndrome.NOT_READY
                | InfinibandCodes.notReadyCode(queuePair.options().retries().notReadyDelay());
    }

    long expected() {
        return expected;
    }

    /** The message sequence number. */
    int messages() {
        return messages;
    }

    void onRequest(Packet packet) throws Fault {
        long psn = Psn.near(expected, packet.psn());
        if (psn > expected) {
            onStray(psn);
        } else if (psn < expected) {
            onDuplicate(packet, psn);
        } else {
            try {
                execute(packet);
            } catch (Nak e) {
                throw acknowledger.refuse(e, psn);
            }
        }
        replies.sendUnlessResting();
    }

    /** A gap gets one NAK, and another only if the requester has gone back and the gap is still there. */
    private void onStray(long psn) throws Fault {
        link.count(Counter.OUT_OF_SEQUENCE);
        if (psn <= lastStray && !awaitsReceive) {
            acknowledger.oweNak(Syndrome.SEQUENCE_ERROR);
            link.blackHoles().onGap(expected);
        }
        lastStray = psn;
    }

    private void execute(Packet packet) throws Nak {
        lastStray = NO_GAP;
        landing.checkOrder(packet);
        if (packet.has(Op.PAYLOAD)) {
            awaitsReceive = !landing.place(packet);
            if (awaitsReceive) {
                acknowledger.oweNak(notReady);
                return;
            }
            messages += packet.has(Op.LAST) ? 1 : 0;
            expected++;
            acknowledger.oweAck(packet);
            return;
        }
        boolean read = packet.opcode() == Op.READ_REQUEST;
        if (!replies.makeRoom()) {
            throw Nak.invalid(
                    Faults.tooManyReads(queuePair, read ? "An RDMA read" : "An atomic", link.path.inboundReadDepth()));
        }
        expected += read ? read(packet) : atomic(packet);
        messages++;
        awaitsReceive = false;
        acknowledger.oweNothing();
    }

    private long read(Packet packet) throws Nak {
        long bytes = packet.rangeBytes();
        if (bytes > MAX_MESSAGE_BYTES) {
            throw Nak.broken(queuePair, "An RDMA read asked for " + bytes + " bytes, and a message has at most 2 GiB.");
        }
        target.aim(Rights.REMOTE_READ, packet.key(), packet.address(), bytes);
        if (bytes > 0) {
            rememberKey(packet.key());
        }
        link.count(Counter.READS_RECEIVED);
        replies.addRead(expected, packet, false);
        return Psn.count(bytes, link.path.mtu());
    }

    private void rememberKey(int key) {
        if (readKeys.length == 0) {
            readKeys = new int[link.path.inboundReadDepth()];
        }
        readKeys[nextReadKey] = key;
        nextReadKey = (nextReadKey + 1) % readKeys.length;
    }

    /** A duplicate with a wrong key gets no NAK, so it must not be a way to try new ones. */
    private boolean repeatsKey(Packet read) {
        for (int key : readKeys) {
            if (key == read.key()) {
                return true;
            }
        }
        return read.rangeBytes() == 0;
    }

    private long atomic(Packet packet) throws Nak {
        if (packet.address() % Long.BYTES != 0) {
            throw Nak.invalid(Faults.invalid(
                    Cause.MALFORMED_WORK_REQUEST,
                    Faults.refused(queuePair, "An atomic"),
                    "Its address, 0x" + Long.toHexString(packet.address()) + ", is not a multiple of 8."));
        }
        target.aim(Rights.REMOTE_ATOMIC, packet.key(), packet.address(), Long.BYTES);
        if (atomics.length == 0) {
            atomics = new long[2 * link.path.inboundReadDepth()];
            Arrays.fill(atomics, Long.MIN_VALUE);
        }
        long found = target.runAtomic(packet);
        atomics[nextAtomic] = expected;
        atomics[nextAtomic + 1] = found;
        nextAtomic = (nextAtomic + 2) % atomics.length;
        link.count(Counter.ATOMICS_RECEIVED);
        replies.addAtomic(expected, found, false);
        return 1;
    }

    /** A Send or Write is acknowledged again, a Read runs again, and an atomic gets the result that it had. */
    private void onDuplicate(Packet packet, long psn) throws Fault {
        link.count(Counter.DUPLICATES);
        if (packet.has(Op.PAYLOAD)) {
            if (packet.asksForAck()) {
                acknowledger.oweAckAgain();
            }
        } else if (packet.opcode() == Op.READ_REQUEST) {
            long end = psn + Psn.count(packet.rangeBytes(), link.path.mtu());
            if (end <= expected && repeatsKey(packet) && replies.goBackTo(psn)) {
                replies.addRead(psn, packet, true);
                link.blackHoles().onReadRepeated(psn, (int) Math.min(link.path.mtu(), packet.rangeBytes()));
            }
        } else {
            for (int at = 0; at < atomics.length; at += 2) {
                if (atomics[at] == psn && replies.goBackTo(psn)) {
                    replies.addAtomic(psn, atomics[at + 1], true);
                }
            }
        }
    }

    void stop() {
        acknowledger.stop();
        replies.stop();
    }
}
