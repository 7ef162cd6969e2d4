package dev.verbena.uverbs.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Unix sockets that keep message boundaries, which the JDK does not offer. */
public final class UnixSockets {
    public static final int MSG_DONTWAIT = 0x40;
    public static final int MSG_NOSIGNAL = 0x4000;

    static final int SOL_SOCKET = 1;
    private static final int AF_UNIX = 1;
    private static final int SOCK_SEQPACKET = 5;
    private static final int SOCK_NONBLOCK = 0x800;
    private static final int SOCK_CLOEXEC = 0x8_0000;
    private static final int SO_PEERCRED = 17;
    private static final int SUN_PATH_BYTES = 108;
    private static final int BACKLOG = 4096;

    /** The process that connected, as our namespaces see it. The id is 0 if they do not. */
    public record Credentials(int pid, int uid) {}

    /** The two ends of a connection. Both block, so that one can be given to a program. */
    public record Pair(int ours, int theirs) {}

    private UnixSockets() {}

    public static int listen(Path path) throws ErrnoException {
        byte[] name = path.toString().getBytes(Charset.forName(System.getProperty("native.encoding")));
        if (name.length >= SUN_PATH_BYTES) {
            throw new ErrnoException(Errno.EINVAL, path + " is too long for the name of a socket");
        }
        return listen(name);
    }

    /** Listens in the abstract namespace, where a name has no file and lasts as long as its socket. */
    public static int listenAbstract(String name) throws ErrnoException {
        return listen(abstractName(name));
    }

    /** The process that listens on an abstract name. It does not have to accept. */
    public static Credentials ownerOfAbstract(String name) throws ErrnoException {
        int socket = newSocket();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = addressOf(abstractName(name), arena);
            Syscall.CONNECT.check(socket, address.address(), address.byteSize());
            return peerOf(socket);
        } finally {
            Syscall.close(socket);
        }
    }

    private static byte[] abstractName(String name) {
        return ('\0' + name).getBytes(StandardCharsets.US_ASCII);
    }

    private static int newSocket() throws ErrnoException {
        return (int) Syscall.SOCKET.check(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC);
    }

    private static MemorySegment addressOf(byte[] name, Arena arena) {
        MemorySegment address = arena.allocate(Short.BYTES + name.length, Short.BYTES);
        address.set(JAVA_SHORT, 0, (short) AF_UNIX);
        MemorySegment.copy(name, 0, address, JAVA_BYTE, Short.BYTES, name.length);
        return address;
    }

    private static int listen(byte[] name) throws ErrnoException {
        int socket = newSocket();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = addressOf(name, arena);
            Syscall.BIND.check(socket, address.address(), address.byteSize());
            Syscall.LISTEN.check(socket, BACKLOG);
            return socket;
        } catch (ErrnoException e) {
            Syscall.close(socket);
            throw e;
        }
    }

    /** Returns the new socket, or the negated errno. */
    public static int accept(int listener) {
        return Syscall.ACCEPT4.call(listener, 0, 0, SOCK_NONBLOCK | SOCK_CLOEXEC);
    }

    public static Pair pair() throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ends = arena.allocate(JAVA_INT, 2);
            Syscall.SOCKETPAIR.check(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.address());
            return new Pair(ends.getAtIndex(JAVA_INT, 0), ends.getAtIndex(JAVA_INT, 1));
        }
    }

    public static Credentials peerOf(int socket) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment credentials = arena.allocate(JAVA_INT, 3);
            MemorySegment length = arena.allocateFrom(JAVA_INT, (int) credentials.byteSize());
            Syscall.GETSOCKOPT.check(socket, SOL_SOCKET, SO_PEERCRED, credentials.address(), length.address());
            return new Credentials(credentials.getAtIndex(JAVA_INT, 0), credentials.getAtIndex(JAVA_INT, 1));
        }
    }
}
