package dev.verbena.soft.capture;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pcap file of raw IP packets, which the devices that name it share. Each packet is written at once, so a crash loses
 * none. Any thread may use it.
 */
public final class PcapWriter {
    static final long MAX_BYTES = 1L << 30;

    private static final System.Logger LOG = System.getLogger(PcapWriter.class.getName());
    private static final int MAGIC = 0xA1B2_3C4D;
    private static final int RAW_IP = 101;
    private static final int FILE_HEADER_BYTES = 24;
    private static final int PACKET_HEADER_BYTES = 16;
    private static final int SNAP_BYTES = 1 << 18;
    private static final int REMEMBERED = 256;
    private static final Set<Integer> KNOWN_MAGICS = Set.of(MAGIC, 0xA1B2_C3D4, 0x0A0D_0D0A);

    /** The files of this process, also some that are closed: a device that is opened again adds to its file. */
    private static final SequencedMap<Path, PcapWriter> FILES = new LinkedHashMap<>();

    final ProgressLock lock = new ProgressLock();
    private final Path file;
    private final long limit;
    private final Map<List<InetSocketAddress>, TcpFlow> flows = new HashMap<>();
    private final Set<InetSocketAddress> ports = new HashSet<>();

    /** Not a channel, which an interrupt would close. */
    private @Nullable FileOutputStream out;

    private long written;
    private int users;

    private PcapWriter(Path file, long limit) {
        this.file = file;
        this.limit = limit;
    }

    /** The capture that the options ask for, if they do. The caller closes it. */
    public static @Nullable PcapWriter open(DeviceOptions options) throws RdmaException {
        Path file = options.capture().orElse(null);
        return file == null ? null : open(file, MAX_BYTES);
    }

    static PcapWriter open(Path file, long limit) throws RdmaException {
        synchronized (FILES) {
            Path key = file.toAbsolutePath().normalize();
            PcapWriter capture = FILES.containsKey(key) ? FILES.get(key) : new PcapWriter(key, limit);
            try {
                capture.addUser();
            } catch (IOException e) {
                throw Failure.of(Cause.RESOURCE_LIMIT, "Capturing to " + file + " failed", e.getMessage() + ".")
                        .withAdvice("Check the path, and choose a new file in a folder that can be written.")
                        .toException();
            }
            FILES.putLast(key, capture);
            if (FILES.size() > REMEMBERED) {
                FILES.values().stream()
                        .filter(PcapWriter::isClosed)
                        .findFirst()
                        .ifPresent(old -> FILES.remove(old.file));
            }
            return capture;
        }
    }

    private boolean isClosed() {
        try (var _ = lock.hold()) {
            return users == 0;
        }
    }

    private void addUser() throws IOException {
        try (var _ = lock.hold()) {
            if (users == 0) {
                boolean continues = written > 0 && Files.isRegularFile(file) && Files.size(file) == written;
                checkReplaceable();
                out = new FileOutputStream(file.toFile(), continues);
                if (!continues) {
                    written = 0;
                    write(ByteBuffer.wrap(new byte[FILE_HEADER_BYTES])
                            .putInt(MAGIC)
                            .putInt(2 << 16 | 4)
                            .putLong(0)
                            .putInt(SNAP_BYTES)
                            .putInt(RAW_IP)
                            .array());
                }
            }
            users++;
        }
    }

    private void checkReplaceable() throws IOException {
        if (Files.isRegularFile(file) && Files.size(file) > 0) {
            try (InputStream in = new FileInputStream(file.toFile())) {
                int magic = ByteBuffer.wrap(Arrays.copyOf(in.readNBytes(4), 4)).getInt();
                if (!KNOWN_MAGICS.contains(magic) && !KNOWN_MAGICS.contains(Integer.reverseBytes(magic))) {
                    throw new IOException("The file holds something other than a capture, and was left alone");
                }
            }
        }
    }

    /** Says whether all that a port sends is being recorded, so that it need not be again where it arrives. */
    public void setRecorded(InetSocketAddress port, boolean recorded) {
        try (var _ = lock.hold()) {
            if (recorded) {
                ports.add(port);
            } else {
                ports.remove(port);
            }
        }
    }

    public void sent(InetSocketAddress from, InetSocketAddress to, int trafficClass, int ipId, byte[] payload) {
        record(IpPackets.udp(from, to, trafficClass, ipId, payload));
    }

    /** The socket does not say what traffic class the packet had, so it is recorded with 0. */
    public void received(InetSocketAddress from, InetSocketAddress to, int ipId, byte[] payload) {
        try (var _ = lock.hold()) {
            if (!ports.contains(from)) {
                sent(from, to, 0, ipId, payload);
            }
        }
    }

    /** The connection between two addresses, which both its ends may report on. Each must {@link #leave} it. */
    TcpFlow join(
            InetSocketAddress client, InetSocketAddress server, Framing framing, boolean isClient, int trafficClass) {
        try (var _ = lock.hold()) {
            TcpFlow flow =
                    flows.computeIfAbsent(List.of(client, server), _ -> new TcpFlow(this, client, server, framing));
            flow.join(isClient, trafficClass);
            return flow;
        }
    }

    void leave(TcpFlow flow) {
        try (var _ = lock.hold()) {
            if (flow.leave()) {
                flows.values().remove(flow);
                flow.flush();
            }
        }
    }

    void record(byte[] packet) {
        try (var _ = lock.hold()) {
            Instant now = Instant.now();
            write(ByteBuffer.wrap(new byte[PACKET_HEADER_BYTES + packet.length])
                    .putInt((int) now.getEpochSecond())
                    .putInt(now.getNano())
                    .putInt(packet.length)
                    .putInt(packet.length)
                    .put(packet)
                    .array());
        }
    }

    private void write(byte[] bytes) {
        if (out == null) {
            return;
        }
        try {
            if (written + bytes.length > limit) {
                throw new IOException("it has reached its limit of " + Failures.bytes(limit));
            }
            out.write(bytes);
            written += bytes.length;
        } catch (IOException e) {
            LOG.log(System.Logger.Level.WARNING, "The capture in " + file + " ends here: " + e.getMessage());
            stop();
        }
    }

    public void close() {
        try (var _ = lock.hold()) {
            if (--users == 0) {
                flows.values().forEach(TcpFlow::flush);
                flows.clear();
                stop();
            }
        }
    }

    private void stop() {
        try (FileOutputStream _ = out) {
            out = null;
        } catch (IOException e) {
            LOG.log(System.Logger.Level.WARNING, "Closing the capture in " + file + " failed: " + e.getMessage());
        }
    }
}
