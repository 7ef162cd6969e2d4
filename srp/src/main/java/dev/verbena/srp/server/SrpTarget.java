package dev.verbena.srp.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.scsi.sam.LogicalUnits;
import dev.verbena.srp.server.login.LoginHandler;
import dev.verbena.srp.server.login.LoginValidator;
import dev.verbena.srp.server.login.SessionTable;
import dev.verbena.srp.server.lun.LunTable;
import dev.verbena.srp.wire.PortId;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.FlightRecording;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Serves block devices as SCSI disks, over the SCSI RDMA Protocol. Safe from any thread.
 *
 * {@snippet :
 * try (var target = new SrpTarget(List.of(disk))) {
 *     TargetAddress address = target.listen(device, 5555);
 *     IO.println(address); // What Linux's add_target takes.
 *     target.awaitClose();
 * }
 * }
 *
 * <p>The disks and devices stay the caller's, to be closed after the target. SRP neither authenticates nor encrypts.
 */
public final class SrpTarget implements AutoCloseable {
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(30);

    private final PortId port;
    private final TargetEventReporter reporter;
    private final FlightRecording.Counted recorded;
    private final LunTable luns;
    private final SessionTable sessions;
    private final LogicalUnits units = new LogicalUnits();
    private final TargetListeners listeners;
    private final CompletableFuture<@Nullable Failure> ended = new CompletableFuture<>();

    /**
     * A target with no LUN yet: see {@link #addLun}.
     *
     * @throws IllegalArgumentException unless the options {@linkplain TargetOptions#withIdentifiers give identifiers}
     */
    public SrpTarget(TargetOptions options) {
        this(
                options.port()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "a target with no disk needs identifiers: see TargetOptions.withIdentifiers")),
                new TreeMap<>(),
                options);
    }

    /** Serves the disks as LUN 0 and up, with {@link TargetOptions#defaults}. */
    public SrpTarget(List<? extends BlockDevice> disks) {
        this(disks, TargetOptions.defaults());
    }

    /** Serves the disks as LUN 0 and up, once it {@linkplain #listen listens}. */
    public SrpTarget(List<? extends BlockDevice> disks, TargetOptions options) {
        this(LogicalUnits.numberFromZero(disks), options);
    }

    /**
     * Serves each disk as the LUN that is its key, from 0 to 16,383. There may be gaps, and LUN 0 may be missing.
     *
     * <p>An initiator that reconnects goes on using the numbers that it knew, so give no number to another disk while
     * one may still use it. Unless the options give identifiers, they follow from the serial of the lowest LUN: see
     * {@link #guidFor}.
     */
    public SrpTarget(Map<Integer, ? extends BlockDevice> disks, TargetOptions options) {
        SortedMap<Integer, BlockDevice> byLun = new TreeMap<>(disks);
        if (byLun.isEmpty()) {
            throw new IllegalArgumentException("disks is empty");
        }
        PortId id = options.port().orElseGet(() -> {
            long guid = guidFor(byLun.firstEntry().getValue().serial());
            return new PortId(guid, guid);
        });
        this(id, byLun, options);
    }

    private SrpTarget(PortId port, SortedMap<Integer, BlockDevice> disks, TargetOptions options) {
        this.port = port;
        String name = "SRP target %016x".formatted(port.guid());
        reporter = new TargetEventReporter(name, options.observer());
        sessions = new SessionTable(units, options.allowed(), options.channels(), options.channelsEach());
        luns = new LunTable(units, sessions, reporter, options.stateDirectory());
        try {
            disks.forEach(this::addLun);
        } catch (RuntimeException e) {
            luns.close();
            throw e;
        }
        listeners = new TargetListeners(
                port,
                sessions,
                new LoginHandler(new LoginValidator(port), sessions, reporter),
                options.onListenerFailure().orElse((_, failure) -> ended.complete(failure)));
        recorded = FlightRecording.watch(name, reporter::counters);
    }

    /**
     * The default {@code ioc_guid}, and {@code id_ext}, of a target whose lowest LUN has this serial. Give it to
     * {@link TargetOptions#withIdentifiers} to keep a target's identity once that disk is retired. Initiators store it
     * to come back after a restart, so the formula will never change.
     */
    public static long guidFor(String serial) {
        byte[] name = ("verbena srp target " + requireNonNull(serial, "serial")).getBytes(UTF_8);
        // The first byte marks an EUI-64 that is locally administered, and so is no vendor's.
        return 2L << 56 | (UUID.nameUUIDFromBytes(name).getLeastSignificantBits() & (-1L >>> 8));
    }

    /**
     * Takes logins at a port of the device, or at any free one for 0. A target may listen at several, and an initiator
     * is the same at each.
     *
     * <p>Where the device can, the target also takes SRP's original login, with its {@code ioc_guid} as the service ID, and
     * answers device management. Only the first target at an address gets to do the latter.
     */
    public TargetAddress listen(Device device, int port) throws RdmaException {
        return TargetAddress.of(listeners.listen(device, port))
                .withIdentifiers(this.port.extension(), this.port.guid());
    }

    /**
     * Stops taking logins at an address, and logs out the channels that came by it. It does nothing if the target does
     * not listen there. Like {@link #close}, it waits up to 30 s for those channels' calls to the disks.
     *
     * @param address the {@link TargetAddress#socketAddress} that {@link #listen} returned
     * @return whether the channels have ended. If not, a stalled disk still uses memory of the address's device.
     */
    public boolean stopListening(InetSocketAddress address) {
        return listeners.stop(requireNonNull(address, "address"), CLOSE_WAIT);
    }

    /** Changes which addresses may log in, and logs out the hosts that no longer may, each with a {@code LOGOUT} event. */
    public void setAllowed(Predicate<InetAddress> allowed) {
        sessions.setAllowed(requireNonNull(allowed, "allowed"));
    }

    /** Adds a LUN that every host sees. */
    public void addLun(int lun, BlockDevice disk) {
        addLun(lun, disk, LunOptions.defaults());
    }

    /**
     * Adds a LUN, from 0 to 16,383. The hosts that see it get the unit attention REPORTED LUNS DATA HAS CHANGED.
     *
     * @throws IllegalArgumentException if another LUN has the number or the serial, or if a host has seen another disk
     *     under this number: see {@link #releaseLunNumber}
     * @throws IllegalStateException if the removal of a LUN with the number or the serial still waits for its disk
     * @throws java.io.UncheckedIOException if the disk's reservations cannot be read: see {@link
     *     TargetOptions#withStateDirectory}
     */
    public void addLun(int lun, BlockDevice disk, LunOptions options) {
        luns.add(lun, requireNonNull(disk, "disk"), options.allowed());
    }

    /**
     * Changes which hosts see a LUN. Those that gain or lose it are told as by {@link #addLun} and {@link #removeLun}.
     *
     * @throws IllegalArgumentException if the target has no such LUN
     */
    public void setLunOptions(int lun, LunOptions options) {
        luns.setAllowed(lun, options.allowed());
    }

    /**
     * Has the LUN's disk {@linkplain BlockDevice#refreshSize read its size again}, and returns that in bytes. If it has
     * changed, the hosts get the unit attention CAPACITY DATA HAS CHANGED.
     *
     * @throws IllegalArgumentException if the target has no such LUN
     * @throws IOException if the disk cannot read its size, or has shrunk
     */
    public long resizeLun(int lun) throws IOException {
        return luns.resize(lun);
    }

    /** As {@link #removeLun(int, Duration)}, with 30 s. */
    public void removeLun(int lun) throws InterruptedException, TimeoutException {
        removeLun(lun, CLOSE_WAIT);
    }

    /**
     * Removes a LUN, and returns when the target will not call its disk again, so that the disk may be closed. Its
     * commands end with TASK ABORTED, and its hosts get the unit attention REPORTED LUNS DATA HAS CHANGED.
     *
     * @throws IllegalArgumentException if the target has no such LUN, and is not removing one
     * @throws TimeoutException if a call to the disk has not returned in time. Then, as after an interrupt, no host sees
     *     the LUN but the disk is still in use. Call this again to go on waiting.
     */
    public void removeLun(int lun, Duration timeout) throws InterruptedException, TimeoutException {
        luns.remove(lun, requireNonNull(timeout, "timeout"));
    }

    /**
     * Lets another disk take the number of a removed LUN. Call it only once every host has deleted its device for that
     * LUN. Linux keeps the device until then, also across logins, and would write the old disk's data to the new one.
     *
     * @throws IllegalArgumentException if the target still has a LUN with the number
     */
    public void releaseLunNumber(int lun) {
        units.releaseNumber(lun);
    }

    /** Who is logged in, and what each LUN has done. No command waits for this call. */
    public TargetStatus status() {
        long now = System.nanoTime();
        return new TargetStatus(
                listeners.addresses(),
                sessions.select(_ -> true).stream().map(TargetStatus.Login::new).toList(),
                luns.all().stream()
                        .map(lun ->
                                new TargetStatus.Lun(lun.unit(), lun.workers().checkForStall(now)))
                        .toList());
    }

    /** The number of open channels. A closed channel counts until its last block device call has returned. */
    public int channels() {
        return sessions.channelCount();
    }

    /**
     * How many {@linkplain TargetEvent events} it has had, by name: {@code logins}, {@code refusals}, {@code logouts},
     * {@code faults}, {@code aborts} and {@code disk_errors}.
     */
    public Map<String, Long> counters() {
        return reporter.counters();
    }

    /**
     * Waits until the target is closed.
     *
     * @throws RdmaException as soon as it has stopped taking logins at one of its addresses for another reason, unless
     *     the options {@linkplain TargetOptions#withListenerFailureHandler have a handler} for that
     */
    public void awaitClose() throws RdmaException, InterruptedException {
        try {
            Failure failure = ended.get();
            if (failure != null) {
                throw failure.toException();
            }
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Disconnects every initiator, and waits up to 30 s for the calls that are under way in the disks. */
    @Override
    public void close() {
        if (!listeners.close()) {
            return;
        }
        sessions.close(CLOSE_WAIT);
        luns.close();
        recorded.close();
        ended.complete(null);
    }
}
