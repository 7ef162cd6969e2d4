package dev.verbena.ibverbs.device;

import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.GidEntry;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.Transport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** Reads a port's GID table and P_Key table. Both change while the port is open, so nothing is kept. */
final class PortTables {
    /** The bit of a P_Key that says full membership. The others name the partition. */
    private static final int FULL_MEMBER = 0x8000;

    /**
     * A slot of the GID table that is in use. A library before rdma-core 32 gives 0 for the type and the interface.
     *
     * @param gid the GID, as an address with no LID
     * @param type an {@code ibv_gid_type}
     */
    record GidSlot(int index, PortAddress gid, int type, int interfaceIndex) {
        boolean isRoceV2() {
            return type == Verbs.IBV_GID_TYPE_ROCE_V2;
        }
    }

    private final long context;
    private final PortAttributes port;
    private final boolean typed = NativeLibrary.IBVERBS.has("_ibv_query_gid_ex");

    PortTables(IbvContext context, PortAttributes port) {
        this.context = context.pointer();
        this.port = port;
    }

    boolean isInfiniband() {
        return port.transport() == Transport.INFINIBAND;
    }

    Optional<GidSlot> gidAt(int index) {
        try (Arena arena = Arena.ofConfined()) {
            long entry = GidEntry.STRUCT.allocate(arena);
            long result = typed
                    ? NativeLibrary.IBVERBS.call(
                            "_ibv_query_gid_ex", context, port.number(), index, entry, 0, GidEntry.STRUCT.size())
                    : NativeLibrary.IBVERBS.call("ibv_query_gid", context, port.number(), index, entry);
            byte[] gid = GidEntry.GID.getBytes(entry);
            // On InfiniBand, an unused slot still has the subnet's prefix.
            ByteBuffer halves = ByteBuffer.wrap(gid);
            boolean unused = halves.getLong(Long.BYTES) == 0 && (isInfiniband() || halves.getLong(0) == 0);
            return (int) result != 0 || unused
                    ? Optional.empty()
                    : Optional.of(new GidSlot(
                            index,
                            new PortAddress(gid, 0),
                            GidEntry.GID_TYPE.getInt(entry),
                            GidEntry.NDEV_IFINDEX.getInt(entry)));
        }
    }

    /** On RoCE a GID is there once for each version, and version 2 is preferred. */
    Optional<GidSlot> findGid(Predicate<GidSlot> wanted) {
        Optional<GidSlot> found = Optional.empty();
        for (int index = 0;
                index < port.gidTableLength() && found.filter(GidSlot::isRoceV2).isEmpty();
                index++) {
            // With no types, the last match wins, since Linux lists version 2 after version 1.
            Optional<GidSlot> slot = gidAt(index).filter(wanted);
            found = slot.isPresent() ? slot : found;
        }
        return found;
    }

    /** Finds a partition. The port may be a member twice, and full membership is then preferred. */
    OptionalInt findPkey(int pkey) {
        OptionalInt found = OptionalInt.empty();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(ValueLayout.JAVA_SHORT);
            for (int index = 0; index < port.pkeyTableLength(); index++) {
                long result =
                        NativeLibrary.IBVERBS.call("ibv_query_pkey", context, port.number(), index, out.address());
                int entry = out.asByteBuffer().getChar();
                if ((int) result == 0 && entry == (pkey | FULL_MEMBER)) {
                    return OptionalInt.of(index);
                }
                if ((int) result == 0 && entry == (pkey & ~FULL_MEMBER)) {
                    found = OptionalInt.of(index);
                }
            }
        }
        return found;
    }
}
