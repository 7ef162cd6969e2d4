package dev.verbena.ibverbs.ffi;

import dev.verbena.ibverbs.ffi.Verbs.Context;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.function.Function;

/**
 * The function pointers of {@code ibv_context_ops}, which the inline functions of verbs.h call. A call allocates
 * nothing.
 */
public record ContextOps(
        MemorySegment postSend,
        MemorySegment postRecv,
        MemorySegment postSrqRecv,
        MemorySegment pollCq,
        MemorySegment reqNotifyCq,
        MemorySegment allocMw,
        MemorySegment deallocMw) {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG));

    public static ContextOps of(long context) {
        Function<StructMember, MemorySegment> entry = field -> MemorySegment.ofAddress(field.get(context));
        return new ContextOps(
                entry.apply(Context.POST_SEND),
                entry.apply(Context.POST_RECV),
                entry.apply(Context.POST_SRQ_RECV),
                entry.apply(Context.POLL_CQ),
                entry.apply(Context.REQ_NOTIFY_CQ),
                entry.apply(Context.ALLOC_MW),
                entry.apply(Context.DEALLOC_MW));
    }

    public static int call(MemorySegment operation, long first, long second, long third) {
        try {
            return (int) CALL.invokeExact(operation, first, second, third);
        } catch (Throwable e) {
            throw new AssertionError("A C function threw", e);
        }
    }
}
