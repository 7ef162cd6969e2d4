package dev.verbena.uverbs;

import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.ipc.ShimServer;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.sysfs.SysfsTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A run's software RoCE device, with the server that gives programs its two device files. */
final class RunDevice implements DeviceFile.Opener, AutoCloseable {
    private final EventLoop loop = new EventLoop();
    private final ShimServer server;

    private RunDevice(Path socket) throws IOException {
        server = new ShimServer(loop, socket, this);
    }

    static RunDevice open(RunOptions options, Path socket, Diagnostics diagnostics) throws IOException {
        // Once there is an IbDevice: diagnostics.attach(device), before the server starts.
        return new RunDevice(socket);
    }

    @Override
    public DeviceFile.Uverbs openUverbs() throws ErrnoException {
        throw new ErrnoException(Errno.ENODEV, "The device has no uverbs file yet");
    }

    @Override
    public DeviceFile openRdmaCm(int socket) throws ErrnoException {
        throw new ErrnoException(Errno.ENODEV, "The device has no rdma_cm file yet");
    }

    SysfsTree sysfs() {
        return new SysfsTree(1, List.of(), "lo");
    }

    boolean wasUsed() {
        return server.wasUsed();
    }

    List<Integer> processes() {
        return server.processes();
    }

    @Override
    public void close() {
        server.close();
        loop.close();
    }
}
