package dev.verbena.uverbs.monitor;

import dev.verbena.soft.ib.IbMr;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.soft.ib.IbWr;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Names requests, queue pairs and regions as a program that uses libibverbs knows them. */
final class VerbsNames {
    private static final int MAX_SGES = 4;

    private VerbsNames() {}

    static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }

    static String queuePair(int number) {
        return "queue pair " + hex(number);
    }

    /** {@code IBV_WR_SEND (wr_id 17) on queue pair 0x11}. */
    static String request(IbWr request, IbQp qp) {
        return request(request instanceof IbSendWr send ? opcode(send.opcode) : "the receive", request.wrId, qp);
    }

    static String request(String kind, long wrId, IbQp qp) {
        // A large wr_id is nearly always a pointer.
        return kind + " (wr_id " + (wrId >>> 20 == 0 ? Long.toString(wrId) : hex(wrId)) + ") on "
                + queuePair(qp.qpNum());
    }

    static String opcode(int opcode) {
        return switch (opcode) {
            case IbSendWr.RDMA_WRITE -> "IBV_WR_RDMA_WRITE";
            case IbSendWr.RDMA_WRITE_WITH_IMM -> "IBV_WR_RDMA_WRITE_WITH_IMM";
            case IbSendWr.SEND -> "IBV_WR_SEND";
            case IbSendWr.SEND_WITH_IMM -> "IBV_WR_SEND_WITH_IMM";
            case IbSendWr.RDMA_READ -> "IBV_WR_RDMA_READ";
            case IbSendWr.ATOMIC_CMP_AND_SWP -> "IBV_WR_ATOMIC_CMP_AND_SWP";
            case IbSendWr.ATOMIC_FETCH_AND_ADD -> "IBV_WR_ATOMIC_FETCH_AND_ADD";
            case IbSendWr.LOCAL_INV -> "IBV_WR_LOCAL_INV";
            case IbSendWr.BIND_MW -> "IBV_WR_BIND_MW";
            case IbSendWr.SEND_WITH_INV -> "IBV_WR_SEND_WITH_INV";
            case IbSendWr.ATOMIC_WRITE -> "IBV_WR_ATOMIC_WRITE";
            default -> "the request of opcode " + Integer.toUnsignedString(opcode);
        };
    }

    /** Sentences that give a request's scatter/gather list, and the peer's memory that it names. */
    static List<String> describeBuffers(IbWr request) {
        List<String> facts = new ArrayList<>();
        if (request.malformed != null) {
            return facts;
        }
        if (request instanceof IbSendWr send && (send.sendFlags & IbSendWr.INLINE) != 0) {
            facts.add("It has " + Failures.bytes(send.inlineLength) + " inline.");
        } else if (request.numSge() > 0) {
            StringJoiner list =
                    new StringJoiner("; ", "Its sg_list has ", request.numSge() > MAX_SGES ? "; and more." : ".");
            for (int sge = 0; sge < Math.min(MAX_SGES, request.numSge()); sge++) {
                list.add(range(request.addr(sge), request.length(sge)) + " with lkey "
                        + Failures.key(request.lkey(sge)));
            }
            facts.add(list.toString());
        }
        if (request instanceof IbSendWr send && namesRemoteMemory(send.opcode)) {
            facts.add("Its remote_addr is " + hex(send.remoteAddr) + ", with rkey " + Failures.key(send.rkey) + ".");
        }
        return facts;
    }

    private static boolean namesRemoteMemory(int opcode) {
        return switch (opcode) {
            case IbSendWr.RDMA_WRITE,
                    IbSendWr.RDMA_WRITE_WITH_IMM,
                    IbSendWr.RDMA_READ,
                    IbSendWr.ATOMIC_CMP_AND_SWP,
                    IbSendWr.ATOMIC_FETCH_AND_ADD,
                    IbSendWr.ATOMIC_WRITE -> true;
            default -> false;
        };
    }

    /** The IP address that a RoCE v2 GID stands for. */
    static String gid(byte[] gid) {
        try {
            return Addresses.format(InetAddress.getByAddress(gid));
        } catch (UnknownHostException e) {
            throw new AssertionError("A GID is as long as an IPv6 address", e);
        }
    }

    /** {@code 64 bytes at 0x7f3a10000ff0}. */
    static String range(long address, long length) {
        return Failures.bytes(length) + " at " + hex(address);
    }

    /** {@code the region of 4096 bytes at 0x7f3a10000000 (lkey 0x5a01)}. */
    static String region(IbMr mr) {
        return "the region of " + range(mr.addr(), mr.length()) + " (lkey " + Failures.key(mr.lkey()) + ")";
    }
}
