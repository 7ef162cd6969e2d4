package dev.verbena.uverbs.ucma.route;

import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The host as Linux shows it. A run advertises each port with an abstract Unix socket, whose name holds the user, the service
 * ID and the device's address. Such a name belongs to one network namespace, and goes away with its process. Any user can
 * take any name, so a caller connects to the socket and checks its owner. That needs no answer from the other run.
 */
public final class LinuxHost implements Host {
    /** Each takes a descriptor. Further ports are reached only from this run, or at the device's own address. */
    static final int MAX_ADVERTISED = 1024;

    /** How many names for one service ID are checked. */
    private static final int MAX_CANDIDATES = 64;

    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final EventLoop loop;
    private final InetAddress device;
    private final int uid = Syscall.GETEUID.call(0, 0, 0, 0);
    private @Nullable Set<InetAddress> addresses;
    private int advertised;

    public LinuxHost(EventLoop loop, InetAddress device) {
        this.loop = loop;
        this.device = device;
    }

    /** Listing the interfaces can take milliseconds, so it is done once. */
    @Override
    public boolean hasAddress(InetAddress address) {
        if (addresses == null) {
            try {
                addresses = NetworkInterface.networkInterfaces()
                        .flatMap(NetworkInterface::inetAddresses)
                        .collect(Collectors.toSet());
            } catch (SocketException e) {
                return false;
            }
        }
        return addresses.contains(address);
    }

    @Override
    public boolean hasDeviceAt(InetAddress address) {
        // The table has each 32 bits of an address as a number in the host's byte order.
        StringBuilder local = new StringBuilder(": ");
        ByteBuffer words = ByteBuffer.wrap(address.getAddress()).order(ByteOrder.nativeOrder());
        while (words.hasRemaining()) {
            local.append(HEX.toHexDigits(words.getInt()));
        }
        local.append(':').append(HEX.toHexDigits((short) AddressVector.UDP_PORT));
        return !linesWith(local.toString(), address instanceof Inet4Address ? "udp" : "udp6")
                .isEmpty();
    }

    private String prefix(long serviceId) {
        return "verbena-run/" + Integer.toUnsignedString(uid) + "/" + Long.toHexString(serviceId) + "/";
    }

    @Override
    public Runnable advertise(long serviceId) {
        if (advertised == MAX_ADVERTISED) {
            return () -> {};
        }
        int socket = -1;
        try {
            socket = UnixSockets.listenAbstract(prefix(serviceId) + HEX.formatHex(device.getAddress()));
            return serve(socket);
        } catch (ErrnoException e) {
            // The port still serves this run.
            Syscall.close(socket);
            return () -> {};
        }
    }

    private Runnable serve(int socket) throws ErrnoException {
        loop.watch(socket, () -> Syscall.close(UnixSockets.accept(socket)));
        advertised++;
        return () -> {
            advertised--;
            loop.forget(socket);
            Syscall.close(socket);
        };
    }

    @Override
    public Optional<InetAddress> findRunWith(long serviceId) {
        String prefix = prefix(serviceId);
        String own = HEX.formatHex(device.getAddress());
        for (String line : linesWith(" @" + prefix, "unix")) {
            String address = line.substring(line.indexOf(prefix) + prefix.length());
            if (address.length() == own.length()
                    && !address.equals(own)
                    && address.chars().allMatch(HexFormat::isHexDigit)
                    && isOurUsers(prefix + address)) {
                return Optional.of(IpAddresses.of(HEX.parseHex(address)));
            }
        }
        return Optional.empty();
    }

    private boolean isOurUsers(String name) {
        try {
            return UnixSockets.ownerOfAbstract(name).uid() == uid;
        } catch (ErrnoException e) {
            return false;
        }
    }

    private static List<String> linesWith(String text, String table) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/net", table), StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.contains(text))
                    .limit(MAX_CANDIDATES)
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }
}
