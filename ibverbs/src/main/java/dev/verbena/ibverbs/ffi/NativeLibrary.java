package dev.verbena.ibverbs.ffi;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.sync.CarrierPinning;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * A shared library, whose functions are called by name. This allocates, so the data path uses {@link ContextOps}.
 *
 * <p>Every function that we use takes only integers and pointers. 64-bit Linux passes both in the same registers, so
 * one method handle serves them all.
 */
public final class NativeLibrary {
    public static final NativeLibrary IBVERBS = new NativeLibrary("libibverbs.so.1");
    public static final NativeLibrary RDMACM = new NativeLibrary("librdmacm.so.1");
    public static final NativeLibrary LIBC = new NativeLibrary("libc.so.6");

    private static final int MAX_ARGUMENTS = 6;
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(
                            ValueLayout.JAVA_LONG,
                            Collections.nCopies(MAX_ARGUMENTS, ValueLayout.JAVA_LONG)
                                    .toArray(MemoryLayout[]::new)),
                    Linker.Option.captureCallState("errno"));
    private static final StructLayout STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    /** A thread's first call may be made under a lock, and allocating native memory may block in the JDK. */
    private static final ThreadLocal<MemorySegment> LAST_STATE = ThreadLocal.withInitial(
            () -> CarrierPinning.call(() -> Arena.ofAuto().allocate(STATE)));

    private final String name;
    private final @Nullable SymbolLookup symbols;

    /** Calls are made under locks, so this map must not block, as a {@code ConcurrentHashMap} may on its monitors. */
    private final Map<String, MemorySegment> functions = new ConcurrentSkipListMap<>();

    private NativeLibrary(String name) {
        this.name = name;
        symbols = load(name);
    }

    private static @Nullable SymbolLookup load(String name) {
        try {
            return SymbolLookup.libraryLookup(name, Arena.global());
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    public String name() {
        return name;
    }

    public boolean isLoaded() {
        return symbols != null;
    }

    public boolean has(String function) {
        return symbols != null && symbols.find(function).isPresent();
    }

    /** Calls a function that returns a pointer, and throws with {@code errno} if that is null. */
    public long callForPointer(String function, long... arguments) throws ErrnoException {
        return callForPointer(find(function), function, arguments);
    }

    public static long callForPointer(MemorySegment code, String function, long... arguments) throws ErrnoException {
        long pointer = call(code, arguments);
        if (pointer == 0) {
            throw new ErrnoException(function, errno());
        }
        return pointer;
    }

    /** Calls a function that returns 0 on success. It may fail with an error number, its negative, or -1 and errno. */
    public void callChecked(String function, long... arguments) throws ErrnoException {
        int result = (int) call(function, arguments);
        if (result != 0) {
            throw new ErrnoException(function, result == -1 ? errno() : Math.abs(result));
        }
    }

    public long call(String function, long... arguments) {
        return call(find(function), arguments);
    }

    public static long call(MemorySegment code, long... arguments) {
        long[] all = Arrays.copyOf(arguments, MAX_ARGUMENTS);
        try {
            return (long) CALL.invokeExact(code, LAST_STATE.get(), all[0], all[1], all[2], all[3], all[4], all[5]);
        } catch (Throwable e) {
            throw new AssertionError("A C function threw", e);
        }
    }

    /** The {@code errno} that this thread's last call left. */
    public static int errno() {
        return LAST_STATE.get().get(ValueLayout.JAVA_INT, ERRNO);
    }

    private MemorySegment find(String function) {
        return functions.computeIfAbsent(function, requireNonNull(symbols, name)::findOrThrow);
    }
}
