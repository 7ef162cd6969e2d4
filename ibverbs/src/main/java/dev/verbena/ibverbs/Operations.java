package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.Context;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.function.Function;

/** A context's table of operations, called as the inline functions of verbs.h call it. Nothing is allocated. */
record Operations(
        MemorySegment postSend,
        MemorySegment postReceive,
        MemorySegment postSharedReceive,
        MemorySegment pollQueue,
        MemorySegment requestNotification,
        MemorySegment allocateWindow,
        MemorySegment freeWindow) {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG));

    static Operations of(long context) {
        Function<Field, MemorySegment> entry = field -> MemorySegment.ofAddress(field.get(context));
        return new Operations(
                entry.apply(Context.POST_SEND),
                entry.apply(Context.POST_RECV),
                entry.apply(Context.POST_SRQ_RECV),
                entry.apply(Context.POLL_CQ),
                entry.apply(Context.REQ_NOTIFY_CQ),
                entry.apply(Context.ALLOC_MW),
                entry.apply(Context.DEALLOC_MW));
    }

    static int call(MemorySegment operation, long first, long second, long third) {
        try {
            return (int) CALL.invokeExact(operation, first, second, third);
        } catch (Throwable e) {
            throw new AssertionError("A C function threw", e);
        }
    }
}
