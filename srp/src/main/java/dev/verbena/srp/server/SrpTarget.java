package dev.verbena.srp.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.scsi.LogicalUnits;
import dev.verbena.srp.server.discovery.DeviceManagementResponder;
import dev.verbena.srp.server.login.LoginHandler;
import dev.verbena.srp.server.login.LoginValidator;
import dev.verbena.srp.server.login.SessionTable;
import dev.verbena.srp.server.lun.LunTable;
import dev.verbena.srp.wire.DeviceManagement;
import dev.verbena.srp.wire.LoginRequest;
import dev.verbena.srp.wire.PortId;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementAgent;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.FlightRecording;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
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
    private final LoginHandler logins;
    private final List<Listener> listeners = new ArrayList<>();
    private final CompletableFuture<@Nullable Failure> ended = new CompletableFuture<>();
    private final List<ManagementAgent> agents = new ArrayList<>();
    private final Set<Device> offered = new HashSet<>();
    private boolean closed;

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
        if (disks.isEmpty()) {
            throw new IllegalArgumentException("disks is empty");
        }
        SortedMap<Integer, BlockDevice> byLun = new TreeMap<>(disks);
        port = options.port().orElseGet(() -> {
            long guid = guidFor(byLun.firstEntry().getValue().serial());
            return new PortId(guid, guid);
        });
        String name = "SRP target %016x".formatted(port.guid());
        reporter = new TargetEventReporter(name, options.observer());
        luns = new LunTable(byLun, reporter);
        sessions = new SessionTable(luns, options.channels(), options.channelsEach());
        logins = new LoginHandler(new LoginValidator(port, options::allows), sessions, luns, reporter);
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
    public synchronized TargetAddress listen(Device device, int port) throws RdmaException {
        if (closed) {
            throw new IllegalStateException("The target is closed");
        }
        Listener listener = device.listen(port);
        serve(device, listener, LoginRequest.Form.RDMA_CM);
        if (offered.add(device)) {
            offerService(device);
        }
        return TargetAddress.of(listener.address()).withIdentifiers(this.port.extension(), this.port.guid());
    }

    private void offerService(Device device) throws RdmaException {
        DeviceManagementResponder controller = new DeviceManagementResponder(port);
        try {
            if (device.info().has(Capability.SERVICE_IDS)) {
                serve(device, device.listenOnService(controller.serviceId()), LoginRequest.Form.ORIGINAL);
            }
            if (device.info().has(Capability.MANAGEMENT_DATAGRAMS)) {
                ManagementAgent agent = device.serveManagement(DeviceManagement.CLASS);
                agents.add(agent);
                startOrClose("verbena-srp-agent", () -> controller.serve(agent), agent::close);
            }
        } catch (RdmaException e) {
            if (e.failure().cause() != Cause.ADDRESS_IN_USE) {
                throw e;
            }
        }
    }

    private void serve(Device device, Listener listener, LoginRequest.Form form) throws RdmaException {
        listeners.add(listener);
        startOrClose("verbena-srp-listener", () -> takeLogins(device, listener, form), listener::close);
    }

    /**
     * Starts a platform thread. A virtual thread needs a carrier, which may fail to start at the process's thread
     * limit.
     */
    private static void startOrClose(String name, Runnable task, Runnable close) throws RdmaException {
        try {
            Threads.start(Threads.daemon(name, task));
        } catch (RdmaException e) {
            close.run();
            throw e;
        }
    }

    private void takeLogins(Device device, Listener listener, LoginRequest.Form form) {
        try (listener) {
            while (true) {
                logins.onConnectionRequest(device, listener.take(), form);
            }
        } catch (RdmaException e) {
            ended.complete(isClosed() ? null : e.failure());
        } catch (InterruptedException | RuntimeException | Error e) {
            ended.complete(UnexpectedErrors.toFailure("The target stopped taking logins", e));
        }
    }

    private synchronized boolean isClosed() {
        return closed;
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
     * @throws RdmaException as soon as it has stopped taking logins at one of its addresses for another reason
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
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        listeners.forEach(Listener::close);
        agents.forEach(ManagementAgent::close);
        sessions.close(CLOSE_WAIT);
        luns.close();
        recorded.close();
        ended.complete(null);
    }
}
