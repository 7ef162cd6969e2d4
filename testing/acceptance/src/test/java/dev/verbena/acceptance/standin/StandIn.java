package dev.verbena.acceptance.standin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.StructMember;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.DeviceAttr;
import dev.verbena.ibverbs.ffi.Verbs.SendWr;
import dev.verbena.ibverbs.ffi.Verbs.Wc;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Puts scripts between the provider and the libraries, for one test. A function is named as in C, and an entry of the
 * context's table as {@code ops.poll_cq}. The provider calls a script through a C function pointer, as it would the library.
 */
public final class StandIn implements AutoCloseable {
    public interface Script {
        long run(Call call) throws Exception;
    }

    private static final int ARGUMENTS = 6;
    private static final List<StructMember> OPERATIONS = List.of(
            Verbs.Context.ALLOC_MW,
            Verbs.Context.DEALLOC_MW,
            Verbs.Context.POLL_CQ,
            Verbs.Context.REQ_NOTIFY_CQ,
            Verbs.Context.POST_SEND,
            Verbs.Context.POST_RECV,
            Verbs.Context.POST_SRQ_RECV);

    private final Map<String, Script> scripts = new ConcurrentHashMap<>();
    private final List<Runnable> undo = new ArrayList<>();
    private final List<Gate> gates = new ArrayList<>();
    private final List<Throwable> errors = new CopyOnWriteArrayList<>();

    public StandIn() {
        on("ibv_open_device", call -> {
            long context = call.proceed();
            for (StructMember entry : OPERATIONS) {
                if (context != 0 && entry.get(context) != 0) {
                    entry.set(
                            context,
                            stub(entry.name(), MemorySegment.ofAddress(entry.get(context)))
                                    .address());
                }
            }
            return context;
        });
    }

    /** Adds a script around those that the function has. What it throws fails the test. */
    public void on(String function, Script script) {
        if (!function.startsWith("ops.") && !scripts.containsKey(function)) {
            NativeLibrary library = function.startsWith("rdma_") ? NativeLibrary.RDMACM : NativeLibrary.IBVERBS;
            MemorySegment real =
                    SymbolLookup.libraryLookup(library.name(), Arena.global()).findOrThrow(function);
            functionsOf(library).put(function, stub(function, real));
            undo.add(() -> functionsOf(library).put(function, real));
        }
        scripts.merge(function, script, (inner, outer) -> call -> {
            long[] arguments =
                    IntStream.range(0, ARGUMENTS).mapToLong(call::argument).toArray();
            return outer.run(new Call(arguments, () -> {
                IntStream.range(0, ARGUMENTS).forEach(index -> call.setArgument(index, arguments[index]));
                return run(inner, call);
            }));
        });
    }

    /** Lets the action see, and change, the struct that a successful call has filled in. */
    public void after(String function, int structArgument, LongConsumer action) {
        on(function, call -> {
            long result = call.proceed();
            if ((int) result == 0) {
                action.accept(call.argument(structArgument));
            }
            return result;
        });
    }

    public void before(String function, Consumer<Call> action) {
        on(function, call -> {
            action.accept(call);
            return call.proceed();
        });
    }

    /** Holds every call of the function until the gate is opened, or the test ends. */
    public Gate block(String function) {
        Gate gate = new Gate();
        gates.add(gate);
        before(function, _ -> gate.pass());
        return gate;
    }

    /** Keeps each {@code rdma_cm_event} of a type from the provider until the gate is opened, or the test ends. */
    public Gate blockCmEvent(int type) {
        Gate gate = new Gate();
        gates.add(gate);
        onCmEvent(type, _ -> gate.pass());
        return gate;
    }

    /** For the devices that are opened from now on. */
    public void pretend(Model model) {
        editDevice(device -> {
            DeviceAttr.VENDOR_ID.set(device, model.vendor);
            DeviceAttr.VENDOR_PART_ID.set(device, model.part);
        });
    }

    public void editDevice(LongConsumer edit) {
        after("ibv_query_device", 1, edit);
    }

    public void editPort(LongConsumer edit) {
        after("ibv_query_port", 2, edit);
    }

    /** The action gets each {@code ibv_wc} as it is polled. */
    public void onCompletion(LongConsumer action) {
        on("ops.poll_cq", call -> {
            int count = (int) call.proceed();
            for (int index = 0; index < count; index++) {
                action.accept(call.argument(2) + index * Wc.STRUCT.size());
            }
            return count;
        });
    }

    /**
     * The action gets each {@code rdma_cm_event} of a type before the provider does. Call this before any connection is begun,
     * since a script misses a call that the event thread is already in.
     */
    public void onCmEvent(int type, LongConsumer action) {
        after("rdma_get_cm_event", 1, out -> {
            long event = NativeMemory.pointerAt(out);
            if (RdmaCma.Event.EVENT.getInt(event) == type) {
                action.accept(event);
            }
        });
    }

    /** The work requests of a post, by their addresses. */
    public static List<Long> requestsOf(Call post) {
        // The link is at the same place in a send request and in a receive request.
        return LongStream.iterate(post.argument(1), wr -> wr != 0, SendWr.NEXT::get)
                .boxed()
                .toList();
    }

    private MemorySegment stub(String function, MemorySegment real) {
        ToLongFunction<long[]> body = arguments -> {
            Call call = new Call(arguments, () -> NativeLibrary.call(real, arguments));
            long result = run(scripts.getOrDefault(function, Call::proceed), call);
            int errno = NativeLibrary.errno();
            NativeMemory.ALL.set(ValueLayout.JAVA_INT, NativeLibrary.LIBC.call("__errno_location"), errno);
            return result;
        };
        try {
            MethodHandle handle = MethodHandles.publicLookup()
                    .findVirtual(ToLongFunction.class, "applyAsLong", MethodType.methodType(long.class, Object.class))
                    .bindTo(body)
                    .asType(MethodType.methodType(long.class, long[].class))
                    .asCollector(long[].class, ARGUMENTS);
            MemoryLayout[] longs =
                    Collections.nCopies(ARGUMENTS, ValueLayout.JAVA_LONG).toArray(MemoryLayout[]::new);
            return Linker.nativeLinker()
                    .upcallStub(handle, FunctionDescriptor.of(ValueLayout.JAVA_LONG, longs), Arena.global());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(function, e);
        }
    }

    /** An exception that left an upcall would end the JVM. */
    private long run(Script script, Call call) {
        try {
            return script.run(call);
        } catch (Throwable e) {
            errors.add(e);
            return 0;
        }
    }

    @SuppressWarnings("unchecked")
    private static Map<String, MemorySegment> functionsOf(NativeLibrary library) {
        try {
            Field functions = NativeLibrary.class.getDeclaredField("functions");
            functions.setAccessible(true);
            return (Map<String, MemorySegment>) functions.get(library);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(library.name(), e);
        }
    }

    void openGates() {
        gates.forEach(Gate::open);
    }

    @Override
    public void close() {
        undo.forEach(Runnable::run);
        assertThat(errors).as("what the scripts threw").isEmpty();
    }
}
