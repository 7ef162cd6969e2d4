package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.support.Checks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to open a device. Immutable: each {@code with} method returns a changed copy. */
public final class DeviceOptions {
    private static final DeviceOptions DEFAULTS = new DeviceOptions();

    private @Nullable String provider;
    private int progressGroups = 1;
    private Duration handshakeTimeout = Duration.ofSeconds(10);
    private Duration stallTimeout = Duration.ofSeconds(30);
    private boolean crc = true;
    private int mpaRevision = 2;
    private int frameBytes;
    private int mtu;
    private int trafficClass = -1;
    private int serviceLevel = -1;
    private int partitionKey;
    private boolean relaxedOrdering;
    private @Nullable Duration speakFirstAfter;

    private @Nullable Path capture;

    private DeviceOptions() {}

    public static DeviceOptions defaults() {
        return DEFAULTS;
    }

    /** The provider to use, such as {@code iwarp}. By default, the best one that has a device at the address. */
    public DeviceOptions withProvider(String name) {
        return with(copy -> copy.provider = requireNonNull(name, "name"));
    }

    /**
     * The number of progress groups, 1 by default. In a software provider each has a lock and a thread of its own,
     * so that connections in different groups work on different cores.
     *
     * @see Device#createCompletionQueue(int, int)
     */
    public DeviceOptions withProgressGroups(int count) {
        return with(copy -> copy.progressGroups = Checks.between("count", count, 1, 256));
    }

    /**
     * How long a software listener waits for a client to send its connection request, and then for the program to
     * answer it. 10 s by default.
     */
    public DeviceOptions withHandshakeTimeout(Duration timeout) {
        return with(copy -> copy.handshakeTimeout = Checks.positive("timeout", timeout));
    }

    /**
     * How long a software provider waits for a stalled peer: one that takes no bytes, does not respond to a Read, or
     * leaves a frame unfinished. 30 s by default. An idle connection is not stalled, but after this long its peer is
     * probed.
     */
    public DeviceOptions withStallTimeout(Duration timeout) {
        return with(copy -> copy.stallTimeout = Checks.positive("timeout", timeout));
    }

    /** Whether software iWARP asks for CRCs, as it does by default. They are used if either end asks. */
    public DeviceOptions withCrc(boolean crc) {
        return with(copy -> copy.crc = crc);
    }

    /**
     * The MPA revision that software iWARP uses on the active side, 2 by default. Revision 1 cannot negotiate read
     * depths, so both ends must be set alike. A listener answers each client in the client's revision.
     */
    public DeviceOptions withMpaRevision(int revision) {
        return with(copy -> copy.mpaRevision = Checks.between("revision", revision, 1, 2));
    }

    /**
     * The longest frame that software iWARP sends, from 128 to 64,768 bytes. By default a frame fits one TCP segment
     * of the interface, as adapters expect. Between software peers the longest is the fastest.
     */
    public DeviceOptions withFrameBytes(int bytes) {
        return with(copy -> copy.frameBytes = Checks.between("bytes", bytes, 128, 64_768));
    }

    /**
     * The largest path MTU that software RoCE proposes or accepts, as the payload of a packet: 256, 512, 1,024, 2,048
     * or 4,096 bytes. A connection uses less if the system knows that its path carries less. Other providers cannot
     * set it, and refuse to open with an {@link UnsupportedOperationException}.
     *
     * @see Cause#MTU_MISMATCH
     */
    public DeviceOptions withMtu(int bytes) {
        if (Integer.bitCount(Checks.between("bytes", bytes, 256, 4096)) != 1) {
            throw new IllegalArgumentException("bytes is " + bytes + ", but must be a power of two");
        }
        return with(copy -> copy.mtu = bytes);
    }

    /**
     * The traffic class of the device's packets, from 0 to 255: the IP header's byte that holds the DSCP and the ECN
     * bits, or the field of that name in InfiniBand's GRH. DSCP 26, which many lossless RoCE networks use, is 104.
     * By default the host decides. It has no effect on {@code shm}. C names: {@code RDMA_OPTION_ID_TOS} and
     * {@code traffic_class}.
     */
    public DeviceOptions withTrafficClass(int trafficClass) {
        return with(copy -> copy.trafficClass = Checks.between("trafficClass", trafficClass, 0, 255));
    }

    /**
     * The service level on an adapter, from 0 to 15, which chooses InfiniBand's virtual lane. By default it is 0, or for
     * a connection through the RDMA CM, that of the path which the subnet manager gives. It has no effect on the
     * software providers. C name: {@code sl}.
     */
    public DeviceOptions withServiceLevel(int serviceLevel) {
        return with(copy -> copy.serviceLevel = Checks.between("serviceLevel", serviceLevel, 0, 15));
    }

    /**
     * The P_Key of the InfiniBand partition for manual connections and datagrams, with or without the bit for full membership. By
     * default it is that of the address's IPoIB interface, or for a device that is opened by name, the first in the
     * port's table. It has no effect on other transports.
     */
    public DeviceOptions withPartitionKey(int key) {
        if ((Checks.between("key", key, 1, 0xFFFF) & 0x7FFF) == 0) {
            throw new IllegalArgumentException("key is 0x8000, which names no partition");
        }
        return with(copy -> copy.partitionKey = key);
    }

    /**
     * Lets an adapter reorder its PCIe writes to the device's regions, which some hosts need for the full rate. It gives
     * up {@linkplain MemoryRegion the order of a peer's Writes}, so memory must not be polled for a flag. A completion
     * still comes after its data. Where it is not supported it has no effect. C name: {@code IBV_ACCESS_RELAXED_ORDERING}.
     */
    public DeviceOptions withRelaxedOrdering(boolean relaxed) {
        return with(copy -> copy.relaxedOrdering = relaxed);
    }

    /**
     * Lets the passive side of software iWARP send after this delay, even if the client has sent nothing. MPA forbids
     * that, so by default its requests wait. Verbena's clients send a ready-to-receive message at once; Linux's
     * {@code siw} and revision 1 clients do not, and a server that sends first needs this option for them.
     */
    public DeviceOptions withSpeakFirstAfter(Duration delay) {
        return with(copy -> copy.speakFirstAfter = Checks.positive("delay", delay));
    }

    /**
     * Records the device's traffic, payloads and keys included, in a pcap file that Wireshark reads. It needs no
     * privileges, and costs a write to the file for each packet. Recording ends, with a warning in the log, at 1 GiB.
     *
     * <p>Devices of one process may name the same file, together or in turn. An older capture there is replaced; any
     * other file is left alone, and the device is not opened.
     *
     * @see Capability#CAPTURE
     */
    public DeviceOptions withCapture(Path file) {
        return with(copy -> copy.capture = requireNonNull(file, "file"));
    }

    public Optional<Path> capture() {
        return Optional.ofNullable(capture);
    }

    public Optional<String> provider() {
        return Optional.ofNullable(provider);
    }

    public int progressGroups() {
        return progressGroups;
    }

    public Duration handshakeTimeout() {
        return handshakeTimeout;
    }

    public Duration stallTimeout() {
        return stallTimeout;
    }

    public boolean crc() {
        return crc;
    }

    public int mpaRevision() {
        return mpaRevision;
    }

    public OptionalInt frameBytes() {
        return frameBytes == 0 ? OptionalInt.empty() : OptionalInt.of(frameBytes);
    }

    /** What {@link #withMtu} set, or nothing for the default. */
    public OptionalInt mtu() {
        return mtu == 0 ? OptionalInt.empty() : OptionalInt.of(mtu);
    }

    /** What {@link #withTrafficClass} set, or nothing for the default. */
    public OptionalInt trafficClass() {
        return trafficClass < 0 ? OptionalInt.empty() : OptionalInt.of(trafficClass);
    }

    /** What {@link #withServiceLevel} set, or nothing for the default. */
    public OptionalInt serviceLevel() {
        return serviceLevel < 0 ? OptionalInt.empty() : OptionalInt.of(serviceLevel);
    }

    /** What {@link #withPartitionKey} set, or nothing for the default. */
    public OptionalInt partitionKey() {
        return partitionKey == 0 ? OptionalInt.empty() : OptionalInt.of(partitionKey);
    }

    /** What {@link #withRelaxedOrdering} set, false by default. */
    public boolean relaxedOrdering() {
        return relaxedOrdering;
    }

    public Optional<Duration> speakFirstAfter() {
        return Optional.ofNullable(speakFirstAfter);
    }

    private DeviceOptions with(Consumer<DeviceOptions> change) {
        DeviceOptions copy = new DeviceOptions();
        copy.provider = provider;
        copy.progressGroups = progressGroups;
        copy.handshakeTimeout = handshakeTimeout;
        copy.stallTimeout = stallTimeout;
        copy.capture = capture;
        copy.crc = crc;
        copy.mpaRevision = mpaRevision;
        copy.frameBytes = frameBytes;
        copy.mtu = mtu;
        copy.trafficClass = trafficClass;
        copy.serviceLevel = serviceLevel;
        copy.partitionKey = partitionKey;
        copy.relaxedOrdering = relaxedOrdering;
        copy.speakFirstAfter = speakFirstAfter;
        change.accept(copy);
        return copy;
    }
}
