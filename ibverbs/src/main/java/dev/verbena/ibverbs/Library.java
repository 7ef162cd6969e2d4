package dev.verbena.ibverbs;

import static java.util.Objects.requireNonNull;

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
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A shared library, called by name off the data path. Every function that we use takes only integers and pointers,
 * which 64-bit Linux passes alike and in registers, so one method handle serves them all.
 */
final class Library {
    static final Library VERBS = new Library("libibverbs.so.1");
    static final Library CM = new Library("librdmacm.so.1");
    static final Library C = new Library("libc.so.6");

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
    private static final ThreadLocal<MemorySegment> LAST_STATE =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(STATE));

    final String name;
    private final @Nullable SymbolLookup symbols;
    private final Map<String, MemorySegment> functions = new ConcurrentHashMap<>();

    private Library(String name) {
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

    boolean isLoaded() {
        return symbols != null;
    }

    boolean has(String function) {
        return symbols != null && symbols.find(function).isPresent();
    }

    /** Calls a function that returns a pointer, and throws with {@code errno} if that is null. */
    long create(String function, long... arguments) throws Errno {
        return create(find(function), function, arguments);
    }

    static long create(MemorySegment code, String function, long... arguments) throws Errno {
        long pointer = call(code, arguments);
        if (pointer == 0) {
            throw new Errno(function, errno());
        }
        return pointer;
    }

    /** Calls a function that returns 0, or else an error number, its negative, or -1 with {@code errno}. */
    void check(String function, long... arguments) throws Errno {
        int result = (int) call(function, arguments);
        if (result != 0) {
            throw new Errno(function, result == -1 ? errno() : Math.abs(result));
        }
    }

    long call(String function, long... arguments) {
        return call(find(function), arguments);
    }

    static long call(MemorySegment code, long... arguments) {
        long[] all = Arrays.copyOf(arguments, MAX_ARGUMENTS);
        try {
            return (long) CALL.invokeExact(code, LAST_STATE.get(), all[0], all[1], all[2], all[3], all[4], all[5]);
        } catch (Throwable e) {
            throw new AssertionError("A C function threw", e);
        }
    }

    static int errno() {
        return LAST_STATE.get().get(ValueLayout.JAVA_INT, ERRNO);
    }

    private MemorySegment find(String function) {
        return functions.computeIfAbsent(function, requireNonNull(symbols, name)::findOrThrow);
    }
}
