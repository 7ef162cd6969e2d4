package dev.verbena.soft.io.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.SocketException;
import java.nio.charset.Charset;

/** Calls the C library, with pointers as plain {@code long}s. */
@SuppressWarnings("restricted")
final class Libc {
    private static final int EINTR = 4;
    static final int EIO = 5;
    static final int EAGAIN = 11;
    static final int EACCES = 13;
    static final int EINVAL = 22;
    static final int EOPNOTSUPP = 95;
    static final int EADDRINUSE = 98;
    static final int EADDRNOTAVAIL = 99;

    /** The same bits serve as SOCK_, EFD_, TFD_ and EPOLL_ flags. */
    static final int NONBLOCK = 0x800;

    static final int CLOEXEC = 0x8_0000;

    /** The functions. All are older than any C library that the JDK runs on. */
    enum Function {
        SOCKET("socket"),
        SETSOCKOPT("setsockopt"),
        GETSOCKOPT("getsockopt"),
        BIND("bind"),
        SENDTO("sendto"),
        SENDMMSG("sendmmsg"),
        RECVMSG("recvmsg"),
        RECVMMSG("recvmmsg"),
        EPOLL_CREATE1("epoll_create1"),
        EPOLL_CTL("epoll_ctl"),
        EPOLL_WAIT("epoll_wait"),
        EVENTFD("eventfd"),
        EVENTFD_WRITE("eventfd_write"),
        TIMERFD_CREATE("timerfd_create"),
        TIMERFD_SETTIME("timerfd_settime"),
        CLOSE("close"),
        STRERROR("strerror");

        @SuppressWarnings("ImmutableEnumChecker") // It has no bytes.
        private final MemorySegment address;

        Function(String symbol) {
            address = Linker.nativeLinker().defaultLookup().findOrThrow(symbol);
        }
    }

    /**
     * Linking a signature takes milliseconds, so one serves all. On x86-64 and AArch64 each of these arguments has a
     * register, and a function ignores the registers and the upper halves that it does not declare.
     */
    private static final FunctionDescriptor SIGNATURE =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final MethodHandle PLAIN = Linker.nativeLinker().downcallHandle(SIGNATURE);

    /** Linked when a call first fails. */
    private static final class WithErrno {
        static final MethodHandle CALL =
                Linker.nativeLinker().downcallHandle(SIGNATURE, Linker.Option.captureCallState("errno"));
    }

    private Libc() {}

    /** Returns the function's result, which is -1 for any error. It allocates nothing, as capturing errno would. */
    static int attempt(Function function, long a, long b, long c, long d, long e) {
        return (int) invoke(function, a, b, c, d, e, 0);
    }

    /** As {@link #attempt}, for the one function with six arguments. */
    static int attemptSendto(int socket, long data, int length, long name, int nameLength) {
        return (int) invoke(Function.SENDTO, socket, data, length, 0, name, nameLength);
    }

    /**
     * Returns the function's result, or the negated errno. A call that fails is repeated to capture that, so its failure
     * must have had no effect.
     */
    static int call(Function function, long a, long b, long c, long d, long e) {
        int result = attempt(function, a, b, c, d, e);
        if (result >= 0) {
            return result;
        }
        try (Arena arena = Arena.ofConfined()) {
            return callWithErrno(newCallState(arena), function, a, b, c, d, e);
        }
    }

    /** On Linux, errno is all that it holds. */
    static MemorySegment newCallState(Arena arena) {
        return arena.allocate(Linker.Option.captureStateLayout());
    }

    /** Returns the function's result, or the negated errno. Until the JIT has optimised it, each call allocates. */
    static int callWithErrno(MemorySegment state, Function function, long a, long b, long c, long d, long e) {
        try {
            int result;
            do {
                result = (int) (long) WithErrno.CALL.invokeExact(function.address, state, a, b, c, d, e, 0L);
            } while (result < 0 && state.get(JAVA_INT, 0) == EINTR);
            return result < 0 ? -state.get(JAVA_INT, 0) : result;
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    /** Returns a result that is not an error. */
    static int check(int result) throws SocketException {
        if (result < 0) {
            throw new SocketException(describe(-result));
        }
        return result;
    }

    /** Linux frees the descriptor whatever the result. */
    static void close(int descriptor) {
        if (descriptor >= 0) {
            attempt(Function.CLOSE, descriptor, 0, 0, 0, 0);
        }
    }

    /** The system's text for an errno, as the JDK would give it. */
    static String describe(int error) {
        MemorySegment text = MemorySegment.ofAddress(invoke(Function.STRERROR, error, 0, 0, 0, 0, 0))
                .reinterpret(Integer.MAX_VALUE);
        long length = 0;
        while (text.get(JAVA_BYTE, length) != 0) {
            length++;
        }
        return new String(
                text.asSlice(0, length).toArray(JAVA_BYTE),
                Charset.forName(System.getProperty("native.encoding"), UTF_8));
    }

    private static long invoke(Function function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) PLAIN.invokeExact(function.address, a, b, c, d, e, f);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    private static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return new IllegalStateException("A call to the C library failed", failure);
    }
}
