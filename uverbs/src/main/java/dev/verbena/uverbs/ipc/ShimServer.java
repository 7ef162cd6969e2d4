package dev.verbena.uverbs.ipc;

import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.linux.FileId;
import dev.verbena.uverbs.linux.KillSwitch;
import dev.verbena.uverbs.linux.Message;
import dev.verbena.uverbs.linux.ProcessMemory;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Listens for the shim. Each connection begins with a message that says what it is for: a process's calls, or one open
 * device file, which lives as long as the connection.
 */
public final class ShimServer implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 1 << 16;
    private static final int MAX_COMMAND_BYTES = 1 << 16;

    // The first 8 bytes of a request. A write has the id of its thread in the upper half.
    private static final long NEW_PROCESS = 1;
    private static final long OPEN_UVERBS = 2;
    private static final long OPEN_RDMA_CM = 3;
    private static final long WRITE = 4;
    private static final long DOORBELL = 5;

    private final EventLoop loop;
    private final DeviceFile.Opener opener;
    private final int listener;
    private final int uid;
    private final Set<Connection> connections = new HashSet<>();
    private final Map<FileId, DeviceFile> files = new HashMap<>();
    private final Message request = new Message(Long.BYTES + MAX_COMMAND_BYTES);
    private final Reply reply = new Reply();
    private boolean accepting;
    private boolean used;

    public ShimServer(EventLoop loop, Path socket, DeviceFile.Opener opener) throws IOException {
        this.loop = loop;
        this.opener = opener;
        uid = Syscall.GETEUID.call(0, 0, 0, 0);
        listener = UnixSockets.listen(socket);
        resumeAccepting();
    }

    private void resumeAccepting() throws ErrnoException {
        if (!accepting) {
            loop.watch(listener, this::accept);
            accepting = true;
        }
    }

    private void accept() {
        int socket = UnixSockets.accept(listener);
        if (socket < 0) {
            // With no descriptor to spare, callers wait in the socket's queue until a connection closes.
            if (socket == -Errno.EMFILE && !connections.isEmpty()) {
                loop.forget(listener);
                accepting = false;
            }
            return;
        }
        try {
            UnixSockets.Credentials peer = UnixSockets.peerOf(socket);
            // The folder's permissions keep other users out, but not root.
            if (peer.uid() == uid && connections.size() < MAX_CONNECTIONS) {
                Connection connection = new Connection(socket, peer.pid());
                loop.watch(socket, connection::serve);
                connections.add(connection);
                return;
            }
        } catch (ErrnoException e) {
            // The program's open fails when the socket closes.
        }
        Syscall.close(socket);
    }

    /** Whether any process has opened uverbs0. */
    public boolean wasUsed() {
        return used;
    }

    /** The processes that have used a device file, and have neither ended nor called exec. */
    public List<Integer> processes() {
        return connections.stream()
                .filter(connection -> connection.caller != null)
                .map(connection -> connection.pid)
                .sorted()
                .toList();
    }

    /** Kills the {@link #processes}, which might otherwise poll for ever, and closes every file. */
    @Override
    public void close() {
        for (Connection connection : connections) {
            if (connection.killSwitch != null) {
                connection.killSwitch.fire();
            }
        }
        List.copyOf(connections).forEach(Connection::close);
        loop.forget(listener);
        Syscall.close(listener);
    }

    private final class Connection {
        private final int socket;
        private final int pid;
        private @Nullable Caller caller;
        private @Nullable KillSwitch killSwitch;
        private @Nullable FileId id;
        private @Nullable DeviceFile file;

        Connection(int socket, int pid) {
            this.socket = socket;
            this.pid = pid;
        }

        void serve() {
            int length = request.receive(socket);
            if (length == -Errno.EAGAIN) {
                return;
            }
            try {
                if (length < Long.BYTES
                        || !handle(request.bytes().get(ValueLayout.JAVA_LONG, 0), length - Long.BYTES)) {
                    close();
                }
            } finally {
                request.closeDescriptors();
            }
        }

        /** Returns false if the connection is to end. */
        private boolean handle(long kind, int length) {
            if (kind == DOORBELL && length == Integer.BYTES && file instanceof DeviceFile.Uverbs uverbs) {
                uverbs.onDoorbell(request.bytes().get(ValueLayout.JAVA_INT, Long.BYTES));
                return true;
            }
            if (file != null) {
                return false;
            }
            int error = 0;
            try {
                if (caller == null) {
                    open(kind);
                } else if ((int) kind == WRITE && !request.isTruncated()) {
                    write(caller, (int) (kind >>> 32), request.bytes().asSlice(Long.BYTES, length));
                } else {
                    error = Errno.EINVAL;
                }
            } catch (ErrnoException e) {
                error = e.errno();
            } catch (RuntimeException e) {
                UnexpectedErrors.log("A command of process " + pid + " met an error", e);
                error = Errno.EIO;
            }
            return reply.send(socket, error);
        }

        private void open(long kind) throws ErrnoException {
            if (request.descriptor(0) < 0) {
                throw new ErrnoException(Errno.EMFILE, "No descriptor came with the request");
            }
            used |= kind == OPEN_UVERBS;
            if (kind == NEW_PROCESS) {
                killSwitch = new KillSwitch(pid);
                caller = new Caller(pid, new ProcessMemory(pid, request.takeDescriptor(0)));
            } else if (kind == OPEN_UVERBS) {
                DeviceFile.Uverbs opened = opener.openUverbs();
                file = opened;
                register(FileId.of(opened.memfd()), opened);
                reply.attach(opened.memfd(), 0);
            } else if (kind == OPEN_RDMA_CM) {
                FileId theirs = FileId.of(request.descriptor(0));
                file = opener.openRdmaCm(socket);
                register(theirs, file);
            } else {
                throw new ErrnoException(Errno.EINVAL, "A connection began with request " + kind);
            }
        }

        private void register(FileId opened, DeviceFile as) throws ErrnoException {
            if (files.putIfAbsent(opened, as) != null) {
                throw new ErrnoException(Errno.EINVAL, "That descriptor is already a device file's");
            }
            id = opened;
        }

        private void write(Caller writer, int thread, MemorySegment command) throws ErrnoException {
            DeviceFile target = files.get(FileId.of(request.descriptor(0)));
            if (target == null) {
                throw new ErrnoException(Errno.EIO, "The device file has been closed");
            }
            target.write(new ShimCall(writer, thread, command, request, reply, files));
        }

        void close() {
            connections.remove(this);
            loop.forget(socket);
            files.remove(id);
            if (killSwitch != null) {
                killSwitch.release();
            }
            try {
                if (file != null) {
                    file.close();
                }
                if (caller != null) {
                    caller.memory().close();
                }
                resumeAccepting();
            } catch (ErrnoException e) {
                // It is tried again when the next connection closes.
            } finally {
                Syscall.close(socket);
            }
        }
    }
}
