package dev.verbena.ibverbs.survey;

import dev.verbena.ibverbs.survey.VerbsDeviceList.Entry;
import dev.verbena.ibverbs.survey.VerbsDeviceList.Refused;
import dev.verbena.verbs.spi.PortDescription;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Lists a host's problems, each with advice. A problem that only follows from another one is left out. */
final class Warnings {
    private static final long AMPLE_MEMLOCK = 1L << 30;

    private final HostEnvironment host;
    private final List<String> warnings = new ArrayList<>();

    private Warnings(HostEnvironment host) {
        this.host = host;
    }

    static List<String> about(HostEnvironment host, List<SysfsDevice> devices, VerbsDeviceList library) {
        return new Warnings(host).find(devices, library);
    }

    private List<String> find(List<SysfsDevice> devices, VerbsDeviceList library) {
        if (library instanceof VerbsDeviceList.Unavailable(String reason)) {
            warnings.add(reason);
        }
        if (devices.isEmpty()) {
            warnings.add("The kernel has no RDMA device. Load the adapter's driver, or add a software device with"
                    + " \"rdma link add\". Verbena's software providers need neither, and still work.");
            return List.copyOf(warnings);
        }
        boolean anyReachable = false;
        for (SysfsDevice device : devices) {
            device.ports().forEach(port -> checkState(device, port));
            if (checkFile(device)) {
                anyReachable = true;
                checkProvider(device, library);
            }
        }
        if (anyReachable && library instanceof VerbsDeviceList.ListFailed(String reason)) {
            warnings.add("libibverbs cannot list the devices. " + reason + " Check what \"ibv_devices\" says.");
        }
        checkFile("rdma_cm", "so no connection can be made by IP address", "Run \"modprobe rdma_ucm\"");
        checkMemlock();
        return List.copyOf(warnings);
    }

    private void checkState(SysfsDevice device, PortDescription port) {
        String subject = "Port " + port.number() + " of " + device.name();
        switch (port.state()) {
            case DOWN ->
                warnings.add(subject + " is down"
                        + port.physicalState().map(state -> " (" + state + ")").orElse("") + ". "
                        + adviceWhenDown(port));
            case INIT, ARMED ->
                warnings.add(subject + " has a link, but no subnet manager has activated it."
                        + " Check that one, such as opensm, runs on the fabric.");
            case ACTIVE_DEFER -> warnings.add(subject + " is recovering from a link error. Check the cable.");
            case UNKNOWN -> warnings.add(subject + " does not tell its state. Look in the kernel's log.");
            case ACTIVE -> {}
        }
    }

    private static String adviceWhenDown(PortDescription port) {
        if (port.linkLayer().equals(Optional.of("Ethernet"))) {
            String name = port.gids().stream()
                    .flatMap(gid -> gid.interfaceName().stream())
                    .findFirst()
                    .orElse("INTERFACE");
            return "Run \"ip link set " + name + " up\", and check the cable and the switch.";
        }
        return port.physicalState().equals(Optional.of("Disabled"))
                ? "Enable it with ibportstate."
                : "Check the cable and the switch.";
    }

    private boolean checkFile(SysfsDevice device) {
        if (device.file().isEmpty()) {
            warnings.add("The kernel does not offer " + device.name() + " to programs. Run \"modprobe ib_uverbs\".");
            return false;
        }
        return checkFile(device.file().get(), "so " + device.name() + " cannot be opened", "Check that udev runs");
    }

    private boolean checkFile(String name, String consequence, String adviceIfMissing) {
        String shown = "/dev/infiniband/" + name;
        Path file = host.root().resolve("dev/infiniband").resolve(name);
        // If we may not search the folder, notExists is false, and the next check reports the missing permission.
        if (Files.notExists(file)) {
            warnings.add(shown + " is missing, " + consequence + ". " + adviceIfMissing
                    + ", or in a container pass /dev/infiniband in.");
            return false;
        }
        if (!host.mayUse().test(file)) {
            warnings.add("This process may not read and write " + shown + ", " + consequence
                    + ". Join the file's group, or install rdma-core, whose udev rules open it to all users.");
            return false;
        }
        return true;
    }

    private void checkProvider(SysfsDevice device, VerbsDeviceList library) {
        if (!(library instanceof VerbsDeviceList.Listed)) {
            return;
        }
        Optional<Entry> entry = Survey.entryFor(device, library);
        if (entry.isEmpty()) {
            warnings.add("libibverbs has no provider for " + device.name() + ". Install rdma-core's providers"
                    + " (on Debian, ibverbs-providers), or the vendor's.");
        } else if (entry.get() instanceof Refused refused) {
            warnings.add(device.name() + " cannot be opened. " + refused.reason()
                    + " Look in the kernel's log, and in a container check that it may use the device.");
        }
    }

    private void checkMemlock() {
        long limit = host.memlock().orElse(Long.MAX_VALUE);
        if (limit < AMPLE_MEMLOCK && !host.isExemptFromMemlock()) {
            warnings.add("Locked memory is limited to " + limit / 1024 + " KiB, for all regions and queues together."
                    + " Raise it with \"ulimit -l\", memlock in /etc/security/limits.conf, LimitMEMLOCK in a systemd"
                    + " unit, or --ulimit memlock=-1 for a container.");
        }
    }
}
