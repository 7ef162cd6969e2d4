package dev.verbena.uverbs;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.ipc.ShimServer;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.sysfs.SysfsTree;
import dev.verbena.uverbs.ucma.RdmaCm;
import dev.verbena.uverbs.ucma.route.LinuxHost;
import dev.verbena.uverbs.verbs.UverbsDevice;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** A run's software RoCE device, with the server that gives programs its two device files. */
final class RunDevice implements AutoCloseable {
    private final IbDevice device;
    private final String netdev;
    private final EventLoop loop;
    private final UverbsDevice uverbs;
    private final ShimServer server;

    private record Opener(UverbsDevice uverbs, RdmaCm rdmaCm) implements DeviceFile.Opener {
        @Override
        public DeviceFile.Uverbs openUverbs() throws ErrnoException {
            return uverbs.open();
        }

        @Override
        public DeviceFile openRdmaCm(int socket) {
            return rdmaCm.open(socket);
        }
    }

    private RunDevice(IbDevice device, String netdev, Path socket, Diagnostics diagnostics) throws IOException {
        this.device = device;
        this.netdev = netdev;
        device.group().lock();
        try {
            loop = new EventLoop();
            uverbs = new UverbsDevice(device, loop);
            uverbs.setReporter(diagnostics.commandReporter());
            RdmaCm rdmaCm = new RdmaCm(device, new LinuxHost(loop, device.address()), diagnostics::addNote);
            server = new ShimServer(loop, socket, new Opener(uverbs, rdmaCm));
            device.watch(loop.descriptor(), loop::serveReady);
        } finally {
            device.group().unlock();
        }
    }

    static RunDevice open(RunOptions options, Path socket, Diagnostics diagnostics) throws IOException {
        InetAddress address = options.address().orElseGet(RunDevice::anyLoopback);
        String netdev = interfaceWith(address);
        IbDevice device = IbDevice.open(address, options.device());
        try {
            diagnostics.attach(device);
            return new RunDevice(device, netdev, socket, diagnostics);
        } catch (IOException | RuntimeException e) {
            device.close();
            throw e;
        }
    }

    /** RoCE has one UDP port at each address, so each run takes an address of its own, away from those that people choose. */
    private static InetAddress anyLoopback() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return InetAddress.ofLiteral(
                "127." + random.nextInt(1, 255) + "." + random.nextInt(256) + "." + random.nextInt(1, 255));
    }

    private static String interfaceWith(InetAddress address) throws IOException {
        if (address.isLoopbackAddress()) {
            return "lo";
        }
        NetworkInterface owner = NetworkInterface.getByInetAddress(address);
        if (owner == null) {
            throw Failure.of(Cause.BAD_ADDRESS_CONFIG, "No interface of this host has " + address.getHostAddress())
                    .withAdvice("Check 'ip address', and give --bind one of this host's addresses.")
                    .toException();
        }
        return (owner.isVirtual() ? owner.getParent() : owner).getName();
    }

    SysfsTree sysfs() {
        return locked(() -> new SysfsTree(device.nodeGuid(), List.of(device.gid()), netdev));
    }

    boolean wasUsed() {
        return locked(server::wasUsed);
    }

    List<Integer> processes() {
        return locked(server::processes);
    }

    private <T> T locked(Supplier<T> question) {
        device.group().lock();
        try {
            return question.get();
        } finally {
            device.group().unlock();
        }
    }

    @Override
    public void close() {
        device.group().run(() -> {
            server.close();
            uverbs.close();
        });
        device.close();
        loop.close();
    }
}
