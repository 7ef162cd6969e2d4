package dev.verbena.srp.client.login;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.wire.DeviceManagement;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.support.Addresses;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Lists a host's I/O controllers and their SRP services with device management MADs, as {@code srp_daemon} does. */
public final class ControllerDiscovery {
    public record Controller(int slot, DeviceManagement.Profile profile, List<TargetAddress> targets) {}

    private ControllerDiscovery() {}

    public static List<Controller> discover(Device device, InetAddress host, Duration timeout)
            throws RdmaException, InterruptedException {
        QueriedHost asked = new QueriedHost(device, host, timeout);
        List<Controller> controllers = new ArrayList<>();
        for (int slot : DeviceManagement.decodeUnit(asked.get(DeviceManagement.IO_UNIT_INFO, 0))) {
            var profile = DeviceManagement.decodeProfile(asked.get(DeviceManagement.CONTROLLER_PROFILE, slot));
            controllers.add(
                    new Controller(slot, profile, profile.speaksSrp() ? asked.targets(slot, profile) : List.of()));
        }
        return List.copyOf(controllers);
    }

    private record QueriedHost(Device device, InetAddress address, Duration timeout) {
        List<TargetAddress> targets(int slot, DeviceManagement.Profile profile)
                throws RdmaException, InterruptedException {
            List<TargetAddress> targets = new ArrayList<>();
            for (int first = 0; first < profile.services(); first += DeviceManagement.ENTRIES_PER_MAD) {
                int count = Math.min(DeviceManagement.ENTRIES_PER_MAD, profile.services() - first);
                byte[] entries = get(
                        DeviceManagement.SERVICE_ENTRIES, DeviceManagement.servicesOf(slot, first, first + count - 1));
                for (DeviceManagement.Service service : DeviceManagement.decodeServices(entries, count)) {
                    service.idExtension()
                            .ifPresent(
                                    extension -> targets.add(TargetAddress.of(new ServiceAddress(address, service.id()))
                                            .withIdentifiers(extension, profile.guid())));
                }
            }
            return List.copyOf(targets);
        }

        byte[] get(int attribute, int modifier) throws RdmaException, InterruptedException {
            ManagementDatagram question = ManagementDatagram.of(
                            DeviceManagement.CLASS, DeviceManagement.VERSION, ManagementDatagram.GET, attribute)
                    .withModifier(modifier);
            ManagementDatagram answer = device.askManagement(address, question, timeout);
            if (answer.status() != 0) {
                throw Failure.of(
                                Cause.INCOMPATIBLE_PEER,
                                Addresses.format(address) + " did not list its I/O controllers",
                                "It answered with a " + answer + ".")
                        .withAdvice("Check that an SRP target runs there.")
                        .toException();
            }
            return answer.data();
        }
    }
}
