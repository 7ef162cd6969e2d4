package dev.verbena.cli.bench;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** The memory of one end. As in perftest, every message leaves from one buffer and lands in one buffer. */
final class MessageBuffers {
    static final int FLAG_VALUES = 256;
    static final int SPARE_BYTE = FLAG_VALUES + RoundReport.BYTES;

    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle();

    final MemoryRegion source;

    /** Holds an incoming message or round report. Its last byte is the flag that says a Write has arrived. */
    final MemoryRegion sink;

    /**
     * Holds all 256 flag values, so that the source of a flag's Write never changes while in flight. After them come
     * the outgoing round report, and one byte that the final Read lands in.
     */
    final MemoryRegion control;

    private final long outgoingBytes;
    private final long incomingBytes;
    private final long flagOffset;
    private final MemoryRegion offered;

    MessageBuffers(ProtectionDomain domain, Workload workload, boolean server) throws RdmaException {
        long toServer = workload.movesDataToServer() ? workload.size() : 0;
        long toClient = workload.movesDataToClient() ? workload.size() : 0;
        outgoingBytes = server ? toClient : toServer;
        incomingBytes = server ? toServer : toClient;
        flagOffset = Math.max(incomingBytes, RoundReport.BYTES);

        Operation operation = workload.operation();
        source = domain.allocate(Math.max(1, outgoingBytes), Access.REMOTE_READ);
        sink = operation == Operation.WRITE
                ? domain.allocate(flagOffset + 1, Access.REMOTE_WRITE, Access.REMOTE_READ)
                : domain.allocate(flagOffset + 1, Access.READ_SINK);
        offered = operation == Operation.WRITE ? sink : source;
        control = domain.allocate(SPARE_BYTE + 1, Access.READ_SINK);
        for (int value = 0; value < FLAG_VALUES; value++) {
            control.memory().set(ValueLayout.JAVA_BYTE, value, (byte) value);
        }
        DataPattern.fill(sink.memory().asSlice(0, incomingBytes), -1);
    }

    /** What the peer writes to or reads from. */
    RemoteRegion offer() {
        return offered.remote();
    }

    long receiveBytes() {
        return flagOffset;
    }

    byte flag() {
        return (byte) BYTE.getAcquire(sink.memory(), flagOffset);
    }

    void fillSource(int round) {
        DataPattern.fill(source.memory().asSlice(0, outgoingBytes), round);
    }

    /** The offset of the first received byte that differs from the round's pattern, or -1. */
    long firstWrongByte(int round) {
        return DataPattern.firstWrongByte(sink.memory().asSlice(0, incomingBytes), round);
    }
}
