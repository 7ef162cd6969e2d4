package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** {@code verbena devices} on the guest's kernel devices, and what a user with too little locked memory is told. */
@Interop
@Lengthy
class DevicesTest {
    private static final String DEVICES = "devices --provider ibverbs";
    private static final String AS_NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups";
    private static final String AS_NOBODY_WITH_256_KIB = "ulimit -l 256 && " + AS_NOBODY;

    @Test
    void itShowsBothDevicesAsLinuxDoes(Lab lab) throws Exception {
        // Root may lock any amount, so the limit is no cause for a warning.
        JsonNode provider = provider(verbena(lab, "ulimit -l 256 &&", DEVICES + " --json"));
        JsonNode rxe = provider.at("/devices/0");
        JsonNode siw = provider.at("/devices/1");

        assertThat(provider.required("warnings")).isEmpty();
        assertThat(provider.required("devices")).hasSize(2);
        assertHealthy(lab, rxe, "rxe0", "roce");
        assertHealthy(lab, siw, "siw0", "iwarp");
        assertThat(rxe.at("/ports/0/gids"))
                .allMatch(gid -> gid.required("type").asString().equals("RoCE v2"))
                .allMatch(gid -> gid.required("interface").asString().equals("eth0"))
                .extracting(gid -> InetAddress.ofLiteral(gid.required("gid").asString()))
                .hasSize(3)
                .contains(Link.ROCE_IPV4.guest(), Link.ROCE_IPV6.guest());
        assertThat(siw.at("/ports/0/gids")).hasSize(1);
        assertThat(siw.at("/ports/0/gids/0/type").asString()).isEqualTo("iWARP");
        assertThat(siw.at("/ports/0/gids/0/interface").asString()).isEqualTo("eth1");
        assertThat(texts(rxe.required("capabilities"))).contains("atomics", "memory_windows");
        assertThat(texts(siw.required("capabilities"))).doesNotContain("atomics", "memory_windows");
    }

    @Test
    void aUserWithLittleLockedMemoryIsWarned(Lab lab) throws Exception {
        JsonNode provider = provider(verbena(lab, AS_NOBODY_WITH_256_KIB, DEVICES + " --json"));

        assertThat(texts(provider.required("warnings")))
                .singleElement()
                .asString()
                .contains("256 KiB", "ulimit -l");
        assertThat(provider.required("devices"))
                .hasSize(2)
                .allMatch(device -> device.required("usable").asBoolean());
    }

    @Test
    void aRegistrationOverTheLimitShowsItsSizeAndTheLimit(Lab lab) throws Exception {
        for (Link link : List.of(Link.ROCE_IPV4, Link.IWARP_IPV4)) {
            // The client registers its buffers before it calls, so nobody need listen.
            String ping = "ping --provider ibverbs --size 1m " + link.host().getHostAddress();
            Command client = verbena(lab, AS_NOBODY_WITH_256_KIB, ping);

            assertThat(client.awaitExit()).as(client.output()).isEqualTo(1);
            assertThat(client.output()).contains("[memlock-limit]", "1048576 bytes", "262144 bytes");
        }
    }

    @Test
    void withNoLibraryItStillShowsPortsAndTheirErrors(Lab lab) throws Exception {
        String sick = withOwnMounts("""
                mount --bind /dev/null $(readlink -f /usr/lib/*/libibverbs.so.1)
                counters=/sys/class/infiniband/rxe0/ports/1/hw_counters
                mount -t tmpfs none $counters
                echo 1234 | tee $counters/send_err >$counters/sent_pkts""");

        assertThat(verbena(lab, sick, "devices").awaitSuccess())
                .contains("device rxe0 (not usable", "device siw0 (not usable", "device soft-iwarp\n")
                .containsPattern("port 1 +active \\(LinkUp\\)")
                .containsPattern("GID 1 .* RoCE v2 +eth0 +198\\.18\\.0\\.2\n")
                .containsPattern("errors +send_err 1,234\n")
                .containsOnlyOnce("warning (ibverbs)")
                .contains("libibverbs.so.1 cannot be loaded");
    }

    @Test
    void aMissingProviderAndAClosedDeviceFileAreToldApart(Lab lab) throws Exception {
        String sick = withOwnMounts("""
                mount --bind /dev/null $(readlink -f /usr/lib/*/libibverbs/libsiw-rdmav*.so)
                entry=$(dirname $(grep -l rxe0 /sys/class/infiniband_verbs/*/ibdev))
                mount -t tmpfs none /mnt
                cp -a /dev/infiniband/. /mnt
                chmod 600 /mnt/$(basename $entry)
                mount --bind /mnt /dev/infiniband""");

        // libibverbs complains of the provider too, on standard error.
        JsonNode provider = provider(verbena(lab, sick + " " + AS_NOBODY, DEVICES + " --json 2>/dev/null"));

        assertThat(texts(provider.required("warnings")))
                .satisfiesExactly(
                        first -> assertThat(first).contains("may not read and write /dev/infiniband/uverbs", "rxe0"),
                        second -> assertThat(second).contains("no provider for siw0"));
        assertThat(provider.required("devices"))
                .hasSize(2)
                .noneMatch(device -> device.required("usable").asBoolean())
                .allMatch(device -> device.required("limits").isNull())
                .allMatch(device -> device.at("/ports/0/state").asString().equals("active"));
    }

    private static void assertHealthy(Lab lab, JsonNode device, String name, String transport) throws Exception {
        JsonNode port = device.at("/ports/0");
        String linux = lab.guest("ibv_devinfo -d " + name + "; cat /sys/class/infiniband/" + name + "/ports/1/rate")
                .awaitSuccess();

        assertThat(device.required("name").asString()).isEqualTo(name);
        assertThat(device.required("transport").asString()).isEqualTo(transport);
        assertThat(device.required("usable").asBoolean()).isTrue();
        assertThat(device.required("ports")).hasSize(1);
        assertThat(port.required("state").asString()).isEqualTo("active");
        assertThat(port.required("physical_state").asString()).isEqualTo("LinkUp");
        assertThat(port.required("link_layer").asString()).isEqualTo("Ethernet");
        assertThat(linux)
                .containsPattern("active_mtu:\\s+" + port.required("mtu").asInt() + " ")
                .endsWith("\n" + port.required("rate").asString() + "\n");
    }

    /** A prefix for a command that alone sees what the script mounts. */
    private static String withOwnMounts(String script) {
        return "unshare --mount bash -ec '" + script + "; exec \"$@\"' --";
    }

    private static Command verbena(Lab lab, String prefix, String arguments) throws Exception {
        return lab.guest(prefix + " " + lab.verbenaScript(arguments));
    }

    private static JsonNode provider(Command devices) throws Exception {
        return JsonMapper.shared().readTree(devices.awaitSuccess()).at("/providers/0");
    }

    private static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asString).toList();
    }
}
