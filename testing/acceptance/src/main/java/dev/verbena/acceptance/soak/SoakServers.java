package dev.verbena.acceptance.soak;

import dev.verbena.sdp.Sdp;
import dev.verbena.sdp.SdpOptions;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.block.BlockOptions;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** One process's servers: on each software provider, memory to read and write, a disk, and two echoes over SDP. */
final class SoakServers implements AutoCloseable {
    static final List<String> PROVIDERS = List.of("iwarp", "roce", "shm");
    static final int VERBS_PORT = 7001;
    static final int DISK_PORT = 7002;
    static final int SOCKET_PORT = 7003;

    /** Those three, and the selector's. */
    static final int LISTENERS_PER_PROVIDER = 4;

    static final int REGION_BYTES = 1 << 20;
    static final int DISK_BYTES = 16 << 20;

    /** What the callers of one provider use. */
    private record Stack(Device device, Sdp sdp) {}

    private interface Service {
        void run() throws IOException, InterruptedException;
    }

    private final List<Stack> stacks = new ArrayList<>();
    private final List<SrpTarget> targets = new ArrayList<>();
    private final List<BlockDevice> disks = new ArrayList<>();
    private final AtomicInteger connections = new AtomicInteger();
    private final SelectorServer selectorServer;

    SoakServers(InetAddress address, Path folder) throws IOException {
        for (String provider : PROVIDERS) {
            // Short, so that a dead peer's idle connections are soon noticed.
            Device device = Device.at(
                    address, DeviceOptions.defaults().withProvider(provider).withStallTimeout(Duration.ofSeconds(8)));
            Sdp sdp = Sdp.on(device, SdpOptions.defaults().withProbeInterval(Duration.ofSeconds(2)));
            stacks.add(new Stack(device, sdp));

            Listener listener = device.listen(VERBS_PORT);
            start(() -> {
                while (true) {
                    ConnectionRequest request = listener.take();
                    serve(() -> offerMemory(device, request));
                }
            });

            Path image = folder.resolve(provider + "-" + address.getHostAddress() + ".img");
            disks.add(BlockDevice.openOrCreate(image, DISK_BYTES, BlockOptions.defaults()));
            targets.add(new SrpTarget(
                    List.of(disks.getLast()), TargetOptions.defaults().withObserver(_ -> {})));
            targets.getLast().listen(device, DISK_PORT);

            ServerSocket sockets = sdp.serverSocketFactory().createServerSocket(SOCKET_PORT);
            start(() -> {
                while (true) {
                    Socket socket = sockets.accept();
                    serve(() -> echo(socket));
                }
            });
        }
        selectorServer = new SelectorServer(address, folder);
    }

    /** A caller of each of the peer's servers, by name. */
    Map<String, SoakWorkload> workloads(InetAddress peer) {
        Map<String, SoakWorkload> workloads = new HashMap<>();
        for (Stack stack : stacks) {
            String provider = stack.device().info().provider();
            workloads.put(provider + " verbs", new VerbsWorkload(stack.device(), peer));
            workloads.put(provider + " SRP", new DiskWorkload(stack.device(), peer));
            workloads.put(provider + " SDP", new SocketWorkload(stack.sdp(), peer));
            workloads.put(provider + " selector", new SelectorWorkload(selectorServer.channels(), provider, peer));
        }
        return workloads;
    }

    private static void offerMemory(Device device, ConnectionRequest request) throws IOException, InterruptedException {
        try (request;
                ProtectionDomain domain = device.createDomain()) {
            MemoryRegion region = domain.allocate(REGION_BYTES, Access.REMOTE_READ, Access.REMOTE_WRITE);
            Connection connection = request.accept(ConnectionOptions.defaults()
                    .withDomain(domain)
                    .withPrivateData(region.remote().encode()));
            while (true) {
                connection.send(connection.receive(Duration.ofDays(1)));
            }
        }
    }

    private static void echo(Socket socket) throws IOException {
        try (socket) {
            try {
                socket.getInputStream().transferTo(socket.getOutputStream());
            } catch (IOException e) {
                socket.setSoLinger(true, 0);
            }
        }
    }

    private void serve(Service connection) {
        connections.incrementAndGet();
        start(() -> {
            try {
                connection.run();
            } finally {
                connections.decrementAndGet();
            }
        });
    }

    private static void start(Service service) {
        Thread.startVirtualThread(() -> {
            try {
                service.run();
            } catch (IOException | InterruptedException e) {
                // A connection's end is for its caller to judge, and a listener's shows as a hang.
            }
        });
    }

    long connections() {
        return connections.get()
                + selectorServer.connections()
                + targets.stream().mapToLong(SrpTarget::channels).sum();
    }

    @Override
    public void close() throws IOException {
        selectorServer.close();
        targets.forEach(SrpTarget::close);
        for (Stack stack : stacks) {
            stack.sdp().close();
            stack.device().close();
        }
        for (BlockDevice disk : disks) {
            disk.close();
        }
    }
}
