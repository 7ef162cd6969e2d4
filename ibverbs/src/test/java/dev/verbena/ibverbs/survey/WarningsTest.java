package dev.verbena.ibverbs.survey;

import static dev.verbena.ibverbs.survey.FakeHost.PORT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarningsTest {
    private FakeHost host;

    @BeforeEach
    void makeHost(@TempDir Path root) throws IOException {
        host = new FakeHost(root);
    }

    @Test
    void aHealthyHostHasNone() throws IOException {
        host.limitMemlock(1L << 30);

        assertThat(host.survey().warnings()).isEmpty();
    }

    @Test
    void aVirtualFunctionWithNoGuidIsNamedWithItsCure() throws IOException {
        host.write(FakeHost.DEVICE + "node_guid", "0000:0000:0000:0000");

        assertOnlyWarning("The node GUID of mlx5_0 is 0", "ip link set PF vf N mac");
    }

    @Test
    void anInfinibandPortIsNamedUntilItHasAnIpoibInterface() throws IOException {
        host.write(PORT + "link_layer", "InfiniBand");
        assertOnlyWarning("Port 1 of mlx5_0 has no IPoIB interface", "Device.named");

        host.write(FakeHost.DEVICE + "device/net/ib0/dev_port", "0");
        assertThat(host.survey().warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "1: DOWN, 3: Disabled, Ethernet, is down (Disabled), ip link set eth2 up",
        "1: DOWN, 2: Polling, InfiniBand, is down (Polling), cable",
        "1: DOWN, 3: Disabled, InfiniBand, is down (Disabled), ibportstate",
        "2: INIT, 5: LinkUp, InfiniBand, no subnet manager, opensm",
        "3: ARMED, 5: LinkUp, InfiniBand, no subnet manager, opensm",
        "5: ACTIVE_DEFER, 6: LinkErrorRecovery, InfiniBand, recovering, cable",
        "0: NOP, 5: LinkUp, InfiniBand, does not tell its state, kernel"
    })
    void aPortThatIsNotActiveIsNamedWithWhatToDo(
            String state, String physicalState, String linkLayer, String fact, String advice) throws IOException {
        host.write(PORT + "state", state);
        host.write(PORT + "phys_state", physicalState);
        host.write(PORT + "link_layer", linkLayer);
        host.gid(0, "fe80:0000:0000:0000:0a0b:0cff:fe0d:0e0f", "RoCE v2", "eth2");

        assertOnlyWarning("Port 1 of mlx5_0", fact, advice);
    }

    @ParameterizedTest
    @CsvSource({
        "0000000000000000, 0 0 4294967295, true",
        "000001ffffffbfff, 0 0 4294967295, true",
        "0000000000004000, 0 0 4294967295, false",
        "000001ffffffffff, 0 1000 1, true"
    })
    void aLowMemlockLimitMattersUnlessTheProcessIsExempt(String capabilities, String users, boolean warns)
            throws IOException {
        host.limitMemlock(8 << 20);
        host.write("proc/self/status", "Name:\tjava\nCapPrm:\t000001ffffffffff\nCapEff:\t" + capabilities);
        host.write("proc/self/uid_map", "      " + users.replace(" ", "      "));

        if (warns) {
            assertOnlyWarning("8192 KiB", "ulimit -l");
        } else {
            assertThat(host.survey().warnings()).isEmpty();
        }
    }

    @Test
    void aClosedDeviceFileIsBlamedAndNotTheOpeningThatItFails() {
        host.denyAccess("dev/infiniband/uverbs3");
        host.library = new VerbsDeviceList.Listed(List.of(new VerbsDeviceList.Refused("mlx5_0", "Permission denied.")));

        assertOnlyWarning("may not read and write /dev/infiniband/uverbs3", "mlx5_0", "udev");
    }

    @Test
    void aMissingDeviceFileIsBlamedAndNotTheProvider() throws IOException {
        host.remove("dev/infiniband/uverbs3");
        host.library = new VerbsDeviceList.Listed(List.of());

        assertOnlyWarning("/dev/infiniband/uverbs3 is missing", "container");
    }

    @Test
    void theConnectionManagersFileIsCheckedToo() throws IOException {
        host.denyAccess("dev/infiniband/rdma_cm");
        assertOnlyWarning("may not read and write /dev/infiniband/rdma_cm");

        host.remove("dev/infiniband/rdma_cm");
        assertOnlyWarning("/dev/infiniband/rdma_cm is missing", "modprobe rdma_ucm");
    }

    @Test
    void aKernelWithoutUserVerbsIsBlamedAndNotTheLibrary() throws IOException {
        host.remove("sys/class/infiniband_verbs/uverbs3/ibdev");
        host.library = new VerbsDeviceList.ListFailed("Function not implemented.");

        assertOnlyWarning("mlx5_0", "modprobe ib_uverbs");
    }

    @Test
    void aDeviceThatTheLibraryDoesNotListLacksAProvider() {
        host.library = new VerbsDeviceList.Listed(List.of());

        assertOnlyWarning("no provider for mlx5_0", "ibverbs-providers");
    }

    @Test
    void theLibrarysOwnReasonsArePassedOn() {
        host.library = new VerbsDeviceList.Unavailable("libibverbs.so.1 cannot be loaded.");
        assertOnlyWarning("libibverbs.so.1 cannot be loaded.");

        host.library = new VerbsDeviceList.ListFailed("Out of memory.");
        assertOnlyWarning("cannot list", "Out of memory.");

        host.library =
                new VerbsDeviceList.Listed(List.of(new VerbsDeviceList.Refused("mlx5_0", "Input/output error.")));
        assertOnlyWarning("mlx5_0 cannot be opened", "Input/output error.");
    }

    @Test
    void aHostWithNothingSaysSoAndThatSoftwareStillWorks(@TempDir Path empty) throws IOException {
        host.limitMemlock(65_536);
        Files.move(host.root.resolve("proc"), empty.resolve("proc"));
        Survey survey = host.survey(empty, new VerbsDeviceList.Unavailable("No library."));

        assertThat(survey.devices()).isEmpty();
        assertThat(survey.warnings()).hasSize(2).startsWith("No library.");
        assertThat(survey.warnings().getLast()).contains("no RDMA device", "software providers");
    }

    private void assertOnlyWarning(String... parts) {
        assertThat(host.survey().warnings()).singleElement().asString().contains(parts);
    }
}
