package dev.verbena.ibverbs.event;

import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.RdmaCma.ConnParam;

/** A copy of an {@code rdma_cm_event}. Its read depths are already from this end's point of view. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record RdmaCmEvent(
        long id, int type, int status, byte[] privateData, int outboundReadDepth, int inboundReadDepth) {
    static RdmaCmEvent read(long event) {
        long parameters = RdmaCma.Event.CONN.addressIn(event);
        long data = ConnParam.PRIVATE_DATA.get(parameters);
        return new RdmaCmEvent(
                RdmaCma.Event.ID.get(event),
                RdmaCma.Event.EVENT.getInt(event),
                RdmaCma.Event.STATUS.getInt(event),
                data == 0 ? new byte[0] : NativeMemory.bytesAt(data, ConnParam.PRIVATE_DATA_LEN.getInt(parameters)),
                ConnParam.INITIATOR_DEPTH.getInt(parameters),
                ConnParam.RESPONDER_RESOURCES.getInt(parameters));
    }

    /** The event as a sentence, with the name from {@code rdma_event_str} that other programs log too. */
    public String fact() {
        String name = NativeMemory.ALL.getString(NativeLibrary.RDMACM.call("rdma_event_str", type));
        return "The RDMA CM reported " + name
                + (status < 0 ? ": " + ErrnoException.strerror(-status) : status > 0 ? " with status " + status : "")
                + ".";
    }
}
