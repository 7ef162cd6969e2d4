package dev.verbena.cli.target;

import dev.verbena.cli.output.Text;
import dev.verbena.cli.target.config.ConfigException;
import dev.verbena.cli.target.config.ConfigFile;
import dev.verbena.cli.target.config.TargetConfig;
import dev.verbena.cli.target.disk.DiskChange;
import dev.verbena.cli.target.disk.ServedDisks;
import dev.verbena.cli.target.listen.ListenAddresses;
import dev.verbena.cli.target.status.ReloadResult;
import dev.verbena.srp.server.SrpTarget;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does what SIGHUP asks for: applies the configuration file, wholly or not at all, and reads the disks' sizes again. */
final class Reloader {
    private final @Nullable ConfigFile file;
    private final SrpTarget target;
    private final ServedDisks disks;
    private final ListenAddresses addresses;
    private final Announcer announcer;
    private final Consumer<String> log;
    private TargetConfig running;
    private volatile @Nullable ReloadResult last;

    Reloader(
            @Nullable ConfigFile file,
            TargetConfig running,
            SrpTarget target,
            ServedDisks disks,
            ListenAddresses addresses,
            Announcer announcer,
            Consumer<String> log) {
        this.file = file;
        this.running = running;
        this.target = target;
        this.disks = disks;
        this.addresses = addresses;
        this.announcer = announcer;
        this.log = log;
    }

    void reload() throws InterruptedException {
        if (file == null) {
            disks.rereadSizes(target);
            log.accept("The sizes of the disks have been read again. Any other change needs --config.");
            return;
        }
        try {
            apply(file.read());
            disks.finishRemovals(target);
            disks.rereadSizes(target);
            last = new ReloadResult(Instant.now(), null);
            log.accept("Reloaded " + file + ".");
        } catch (IOException e) {
            last = new ReloadResult(Instant.now(), Text.describe(e));
            log.accept("The reload is refused, and nothing has changed. " + Text.describe(e));
        }
    }

    private void apply(TargetConfig next) throws IOException, InterruptedException {
        requireSame(next, "serial", running.serial(), next.serial());
        requireSame(next, "state", running.state(), next.state());
        requireSame(next, "provider", running.device().provider(), next.device().provider());
        requireSame(next, "no-crc", running.device().crc(), next.device().crc());
        requireSame(next, "mtu", running.device().mtu(), next.device().mtu());
        requireSame(
                next,
                "traffic-class",
                running.device().trafficClass(),
                next.device().trafficClass());
        requireSame(
                next,
                "service-level",
                running.device().serviceLevel(),
                next.device().serviceLevel());
        requireSame(next, "pcap", running.device().pcap(), next.device().pcap());
        try (DiskChange change = disks.prepare(next)) {
            disks.stage(change, target);
            List<ListenAddresses.State> added;
            try {
                added = addresses.listenAt(next);
            } catch (IOException e) {
                disks.unstage(change, target);
                throw e;
            }
            // Nothing below can fail. Until every LUN has its new hosts, only those that both files allow are let in.
            boolean hasNewHosts = !next.allowed().equals(running.allowed());
            if (hasNewHosts) {
                target.setAllowed(next.allowed().and(running.allowed()));
            }
            // No host may use a number that a restart would not know of.
            disks.saveMap(change);
            disks.apply(change, target);
            if (hasNewHosts) {
                target.setAllowed(next.allowed());
                log.accept("The target has a new allow list.");
            }
            // This comes last, since it waits for the commands of the hosts that it logs out.
            addresses.closeUnlisted();
            running = next;
            announcer.later(added, log);
        }
    }

    private static void requireSame(TargetConfig next, String key, @Nullable Object was, @Nullable Object wanted)
            throws ConfigException {
        if (!Objects.equals(was, wanted)) {
            throw new ConfigException(
                    next.origin().placeOf(key) + "The target's " + key + " can change only at a restart");
        }
    }

    /** Safe from any thread. */
    Optional<ReloadResult> lastResult() {
        return Optional.ofNullable(last);
    }
}
