package dev.verbena.verbs.host.check;

import dev.verbena.verbs.host.FileAccess;
import dev.verbena.verbs.host.Memlock;
import dev.verbena.verbs.host.Port;
import dev.verbena.verbs.host.RdmaDevice;
import dev.verbena.verbs.support.ShellWords;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Checks the ports, the device files, the providers and the limit on locked memory. What only follows from another
 * finding is left out. A port or device that cannot be used is only a note while another one can, since hosts have
 * spare ports, and a container is often given only some of the devices that it sees.
 */
public final class BasicChecks {
    private static final long AMPLE_MEMLOCK = 1L << 30;
    private static final String PASS_IN =
            ", or in a container pass /dev/infiniband in, as with \"docker run --device /dev/infiniband\".";

    private final List<RdmaDevice> devices;
    private final Predicate<RdmaDevice> lacksProvider;
    private final boolean noActivePort;
    private final boolean noUsableDevice;
    private final List<Diagnosis> found = new ArrayList<>();

    private BasicChecks(List<RdmaDevice> devices, Predicate<RdmaDevice> lacksProvider) {
        this.devices = devices;
        this.lacksProvider = lacksProvider;
        noActivePort = devices.stream().allMatch(BasicChecks::isInactive);
        noUsableDevice = devices.stream()
                .filter(device -> noActivePort || !isInactive(device))
                .allMatch(device -> device.fileAccess().isUnusable() || lacksProvider.test(device));
    }

    /** Runs every check. {@code lacksProvider} says whether libibverbs is known to have no provider for a device. */
    public static List<Diagnosis> run(
            List<RdmaDevice> devices, FileAccess rdmaCm, Memlock memlock, Predicate<RdmaDevice> lacksProvider) {
        if (devices.isEmpty()) {
            return List.of(BasicCheck.NO_RDMA_DEVICE.note(
                    List.of(),
                    "The kernel has no RDMA device.",
                    "Load the adapter's driver, or add a software device with \"rdma link add\". Verbena's software"
                            + " providers need neither, and still work."));
        }
        BasicChecks checks = new BasicChecks(devices, lacksProvider);
        for (RdmaDevice device : devices) {
            device.ports().forEach(port -> checks.checkState(device, port));
            checks.checkAccess(device);
        }
        if (!devices.stream().allMatch(RdmaDevice::isEfa)) {
            checks.checkRdmaCm(rdmaCm);
        }
        if (!devices.stream().allMatch(RdmaDevice::isOfVerbenaRun)) {
            memlock(memlock).ifPresent(checks.found::add);
        }
        return List.copyOf(checks.found);
    }

    private static boolean isInactive(RdmaDevice device) {
        return !device.ports().isEmpty() && device.ports().stream().allMatch(Port::isInactive);
    }

    private void checkState(RdmaDevice device, Port port) {
        if (!port.isInactive()) {
            return;
        }
        String subject = "Port " + port.number() + " of " + device.name();
        String state = port.state().orElseThrow();
        List<String> names = List.of(device.name());
        found.add(
                switch (state) {
                    case "DOWN" ->
                        BasicCheck.PORT_DOWN.problemIf(
                                noActivePort,
                                names,
                                subject + " is down"
                                        + port.physicalState()
                                                .map(why -> " (" + why + ")")
                                                .orElse("") + ".",
                                fixWhenDown(device, port));
                    case "INIT", "ARMED" ->
                        BasicCheck.NO_SUBNET_MANAGER.problemIf(
                                nothingReplaces(port),
                                names,
                                subject + " has a link, but no subnet manager has activated it: its state is " + state
                                        + ".",
                                "Check with \"sminfo\" that one runs on the fabric. If none does, run \"systemctl start"
                                        + " opensm\" on one host.");
                    case "ACTIVE_DEFER" ->
                        BasicCheck.PORT_UNSTABLE.problemIf(
                                noActivePort,
                                names,
                                subject + " is recovering from a link error: its state is ACTIVE_DEFER.",
                                "Check the cable, and read the kernel's log with \"dmesg\".");
                    default ->
                        BasicCheck.PORT_UNSTABLE.problemIf(
                                noActivePort,
                                names,
                                subject + " does not tell its state: it reads " + state + ".",
                                "Read the kernel's log with \"dmesg\".");
                });
    }

    /**
     * A port with a link is cabled to be used. So it is no spare one for an active Ethernet port, or for a slower port on
     * another fabric, such as that of the storage.
     */
    private boolean nothingReplaces(Port waiting) {
        double rate = waiting.gigabits().orElse(0.0);
        return devices.stream()
                .flatMap(device -> device.ports().stream())
                .filter(port -> !port.linkLayer().equals(Optional.of("Ethernet"))
                        && port.gigabits().orElse(rate) >= rate)
                .allMatch(Port::isInactive);
    }

    private static String fixWhenDown(RdmaDevice device, Port port) {
        if (port.linkLayer().equals(Optional.of("Ethernet"))) {
            return "Run \"ip link set " + ShellWords.quote(port.interfaceName().orElse("INTERFACE"))
                    + " up\", and check the cable and the switch.";
        }
        String name = ShellWords.quote(device.name());
        return port.physicalState().equals(Optional.of("Disabled"))
                ? "Run \"ibportstate -C " + name + " -P " + port.number() + " -D 0 " + port.number() + " enable\"."
                : "Check the cable and the switch, until \"ibstat " + name + "\" shows LinkUp.";
    }

    private void checkAccess(RdmaDevice device) {
        List<String> names = List.of(device.name());
        String file = "/dev/infiniband/" + device.fileName().orElse("uverbs*");
        String consequence = ", so " + device.name() + " cannot be opened.";
        switch (device.fileAccess()) {
            case NOT_OFFERED ->
                found.add(BasicCheck.UVERBS_NOT_LOADED.problemIf(
                        noUsableDevice,
                        names,
                        "The kernel does not offer " + device.name()
                                + " to programs: /sys/class/infiniband_verbs has no entry for it.",
                        "Run \"modprobe ib_uverbs\"."));
            case MISSING ->
                found.add(BasicCheck.DEVICE_FILE_MISSING.problemIf(
                        noUsableDevice, names, file + " is missing" + consequence, "Check that udev runs" + PASS_IN));
            case DENIED ->
                found.add(BasicCheck.DEVICE_FILE_DENIED.problemIf(
                        noUsableDevice,
                        names,
                        "This process may not read and write " + file + consequence,
                        fixWhenDenied(file)));
            case PRESENT, UNKNOWN -> {
                if (lacksProvider.test(device)) {
                    found.add(BasicCheck.PROVIDER_MISSING.problemIf(
                            noUsableDevice,
                            names,
                            "libibverbs has no provider for " + device.name() + ".",
                            "Install rdma-core's providers, with \"apt install ibverbs-providers\" or \"dnf install"
                                    + " libibverbs\", or the vendor's."));
                }
            }
        }
    }

    private static String fixWhenDenied(String file) {
        return "Run \"chmod a+rw " + ShellWords.quote(file) + "\", or install rdma-core, whose udev rules do that. In a"
                + " container, check that the device is passed in, and not only mounted.";
    }

    /** NCCL and most MPIs connect without the RDMA CM, but iWARP has no other way. */
    private void checkRdmaCm(FileAccess access) {
        String file = "/dev/infiniband/rdma_cm";
        String consequence = ", so no connection can be made by IP address.";
        boolean needed = devices.stream().allMatch(RdmaDevice::isIwarp);
        if (access == FileAccess.MISSING) {
            found.add(BasicCheck.RDMA_CM_UNUSABLE.problemIf(
                    needed, List.of(), file + " is missing" + consequence, "Run \"modprobe rdma_ucm\"" + PASS_IN));
        } else if (access == FileAccess.DENIED) {
            found.add(BasicCheck.RDMA_CM_UNUSABLE.problemIf(
                    needed,
                    List.of(),
                    "This process may not read and write " + file + consequence,
                    fixWhenDenied(file)));
        }
    }

    public static String fixForZeroNodeGuid(RdmaDevice device) {
        boolean infiniband =
                device.ports().stream().anyMatch(port -> port.linkLayer().equals(Optional.of("InfiniBand")));
        return "On the host, run \"ip link set PF vf N "
                + (infiniband ? "node_guid GUID port_guid GUID" : "mac ADDRESS")
                + "\" on the physical function, and then unbind and bind the virtual function's driver.";
    }

    /** The check of the limit alone, for a host whose devices are unknown. */
    public static Optional<Diagnosis> memlock(Memlock memlock) {
        long limit = memlock.limit().orElse(Long.MAX_VALUE);
        if (limit >= AMPLE_MEMLOCK || memlock.exempt().orElse(false)) {
            return Optional.empty();
        }
        boolean hardIsUnlimited = memlock.hard().equals(OptionalLong.of(Memlock.UNLIMITED));
        return Optional.of(BasicCheck.MEMLOCK_LOW.problemIf(
                memlock.exempt().isPresent(),
                List.of(),
                "Locked memory is limited to " + limit / 1024 + " KiB, for all regions and queues together"
                        + (memlock.exempt().isPresent() ? "." : ", unless the process has CAP_IPC_LOCK."),
                hardIsUnlimited
                        ? "Run \"ulimit -l unlimited\" before the program starts. The hard limit allows it."
                        : "Raise it where the process is started: \"ulimit -l unlimited\" as root, memlock in"
                                + " /etc/security/limits.conf, LimitMEMLOCK=infinity in the systemd unit of the service"
                                + " or of the batch system's daemon, or --ulimit memlock=-1 for a container."));
    }
}
