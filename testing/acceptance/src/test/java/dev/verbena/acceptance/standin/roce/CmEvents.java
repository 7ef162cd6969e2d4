package dev.verbena.acceptance.standin.roce;

import dev.verbena.acceptance.standin.StandIn;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.RdmaCma;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Makes the RDMA CM's rare events out of its common ones. */
final class CmEvents {
    /** The offset of {@code listen_id} in {@code rdma_cm_event}. */
    private static final long LISTEN_ID = 8;

    private CmEvents() {}

    /** The next connection request is rejected, and its listener gets an event of this type in its place. */
    static void turnNextRequestInto(StandIn library, int type) {
        AtomicBoolean done = new AtomicBoolean();
        Map<Long, Long> requestIds = new ConcurrentHashMap<>();
        library.onCmEvent(RdmaCma.RDMA_CM_EVENT_CONNECT_REQUEST, event -> {
            if (!done.getAndSet(true)) {
                requestIds.put(event, RdmaCma.Event.ID.get(event));
                RdmaCma.Event.ID.set(event, NativeMemory.pointerAt(event + LISTEN_ID));
                RdmaCma.Event.EVENT.set(event, type);
            }
        });
        library.on("rdma_ack_cm_event", call -> {
            Long id = requestIds.remove(call.argument(0));
            long result = call.proceed();
            if (id != null) {
                NativeLibrary.RDMACM.call("rdma_destroy_id", id);
            }
            return result;
        });
    }
}
