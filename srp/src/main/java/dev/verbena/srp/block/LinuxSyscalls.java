package dev.verbena.srp.block;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** The C library's functions that a device uses as short cuts. Each is null if the library lacks it. */
final class LinuxSyscalls {
    /** Linked on first use. */
    static final class Functions {
        static final @Nullable MethodHandle OPEN = link("open", JAVA_INT, ADDRESS, JAVA_INT);
        static final @Nullable MethodHandle FALLOCATE =
                link("fallocate", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG);
        static final @Nullable MethodHandle CLOSE = link("close", JAVA_INT, JAVA_INT);
        static final @Nullable MethodHandle MADVISE = link("madvise", JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);

        static final @Nullable MethodHandle PREAD = link("pread", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_LONG);
        static final @Nullable MethodHandle PWRITE = link("pwrite", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_LONG);

        /** C ignores the last argument. Passing the buffer there keeps its arena from closing during the call. */
        static final @Nullable MethodHandle PREADV2 =
                link("preadv2", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_INT, JAVA_LONG, JAVA_INT, ADDRESS);

        private Functions() {}
    }

    private LinuxSyscalls() {}

    /** Never asks for native access that the application has not granted: the JVM would print a warning. */
    static boolean isUsable() {
        return LinuxSyscalls.class.getModule().isNativeAccessEnabled()
                && "Linux".equals(System.getProperty("os.name"))
                && ADDRESS.byteSize() == Long.BYTES;
    }

    static int call(@Nullable MethodHandle function, Object... arguments) {
        try {
            return function == null ? -1 : (Integer) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw failure(e);
        }
    }

    static IllegalStateException failure(Throwable cause) {
        return new IllegalStateException("a call to the C library failed", cause);
    }

    private static @Nullable MethodHandle link(String name, MemoryLayout result, MemoryLayout... arguments) {
        Linker linker = Linker.nativeLinker();
        return linker.defaultLookup()
                .find(name)
                .map(function -> linker.downcallHandle(function, FunctionDescriptor.of(result, arguments)))
                .orElse(null);
    }
}
