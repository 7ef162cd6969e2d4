package dev.verbena.uverbs.process;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes the signals that are meant for the command away from the JVM, and queues them. The handler is the shim's. */
@SuppressWarnings("restricted")
public final class Signals implements AutoCloseable {
    static final int SIGCHLD = 17;
    private static final int SIGHUP = 1;
    private static final int SIGINT = 2;
    private static final int SIGQUIT = 3;
    private static final int SIGUSR1 = 10;
    private static final int SIGUSR2 = 12;
    private static final int SIGALRM = 14;
    private static final int SIGTERM = 15;
    private static final List<Integer> FORWARDED = List.of(SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM);

    private static final int SI_KERNEL = 0x80;
    private static final int SI_TKILL = -6;

    // In the C library's struct sigaction, which begins with the handler.
    private static final int SA_FLAGS = 136;
    private static final int SIGACTION_BYTES = 152;
    private static final int SA_SIGINFO = 4;
    private static final int SA_RESTART = 0x1000_0000;
    private static final long SIG_IGN = 1;

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment action = arena.allocate(SIGACTION_BYTES, Long.BYTES);
    private final MemorySegment message = arena.allocate(JAVA_INT, 2);
    private final Map<Integer, MemorySegment> replaced = new HashMap<>();
    private final UnixSockets.Pair queue;

    /** A signal that is ignored, as under nohup, stays so for now: the command inherits that. */
    public Signals(Path shim) throws ErrnoException {
        // A handler may still be running when it is replaced, so the library is never unloaded. The JDK would
        // refuse a Path that is a link to a memfd.
        SymbolLookup library = SymbolLookup.libraryLookup(shim.toString(), Arena.global());
        queue = UnixSockets.pair();
        library.findOrThrow("verbena_signal_socket").reinterpret(Integer.BYTES).set(JAVA_INT, 0, queue.theirs());
        action.set(JAVA_LONG, 0, library.findOrThrow("verbena_signal_handler").address());
        action.set(JAVA_INT, SA_FLAGS, SA_SIGINFO | SA_RESTART);
        take(SIGCHLD, true);
        FORWARDED.forEach(signal -> take(signal, false));
    }

    /** For when the command has started, and may set handlers of its own. */
    void takeIgnored() {
        FORWARDED.forEach(signal -> take(signal, true));
    }

    private void take(int signal, boolean evenIfIgnored) {
        MemorySegment old = arena.allocate(SIGACTION_BYTES, Long.BYTES);
        Syscall.SIGACTION.call(signal, 0, old.address(), 0);
        replaced.putIfAbsent(signal, old);
        if (evenIfIgnored || old.get(JAVA_LONG, 0) != SIG_IGN) {
            Syscall.SIGACTION.call(signal, action.address(), 0, 0);
        }
    }

    /** Returns a signal that has come before there is a command to get it, or 0. */
    int poll() {
        while (Syscall.RECV.call(queue.ours(), message.address(), message.byteSize(), UnixSockets.MSG_DONTWAIT) > 0) {
            int signal = message.getAtIndex(JAVA_INT, 0);
            if (signal != SIGCHLD && message.getAtIndex(JAVA_INT, 1) != SI_TKILL) {
                return signal;
            }
        }
        return 0;
    }

    /** Waits for SIGCHLD, or for a signal that the command should get and has not got. */
    int next() throws ErrnoException {
        while (true) {
            Syscall.RECV.check(queue.ours(), message.address(), message.byteSize());
            int signal = message.getAtIndex(JAVA_INT, 0);
            int origin = message.getAtIndex(JAVA_INT, 1);
            // A terminal signals the whole process group, and the JVM's profiler signals its own threads.
            boolean typed = origin == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
            if (!typed && origin != SI_TKILL) {
                return signal;
            }
        }
    }

    static void setDefault(int signal) {
        try (Arena arena = Arena.ofConfined()) {
            Syscall.SIGACTION.call(
                    signal, arena.allocate(SIGACTION_BYTES, Long.BYTES).address(), 0, 0);
        }
    }

    @Override
    public void close() {
        replaced.forEach((signal, old) -> Syscall.SIGACTION.call(signal, old.address(), 0, 0));
        Syscall.close(queue.theirs());
        Syscall.close(queue.ours());
    }
}
