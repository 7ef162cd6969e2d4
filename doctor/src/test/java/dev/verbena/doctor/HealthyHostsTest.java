package dev.verbena.doctor;

import static dev.verbena.doctor.HostTree.SWITCH;
import static dev.verbena.doctor.HostTree.V2;
import static dev.verbena.doctor.HostTree.mapped;
import static dev.verbena.doctor.HostTree.port;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.verbena.doctor.evidence.SnapshotEvidence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.FieldSource;

/** Hosts that work, however odd they look, get no problem. */
class HealthyHostsTest {
    private static Named<Consumer<HostTree>> host(String name, Consumer<HostTree> build) {
        return named(name, build);
    }

    static final List<Named<Consumer<HostTree>>> HOSTS = List.of(
            host(
                    "a laptop",
                    host -> host.memlock("8388608", "8388608").remove("usr").remove("dev/infiniband")),
            host(
                    "an unused second port",
                    host -> host.roce()
                            .roceWithoutAddress("mlx5_1", "eth1")
                            .down("mlx5_1")
                            .environment("NCCL_IB_HCA=mlx5", "NCCL_IB_GID_INDEX=3")),
            host(
                    "a cabled second port with no address",
                    host -> host.roce()
                            .roceWithoutAddress("mlx5_1", "eth1")
                            .mtu("eth1", 1500 * host.number)
                            .environment("NCCL_IB_GID_INDEX=3")),
            host(
                    "the device of verbena run",
                    host -> host.rxe("lo", "127.48.1." + host.number)
                            .write("sys/class/infiniband/rxe0/board_id", "verbena-run")
                            .memlock("65536", "65536")),
            host(
                    "a slow adapter for management beside the rails",
                    host -> host.roce()
                            .roce("mlx5_bond_0", "bond0", "198.51.100." + host.number)
                            .otherModel("mlx5_bond_0", "25 Gb/sec (1X EDR)")
                            .mtu("bond0", 1500 * host.number)),
            host(
                    "an NCCL job on a function with no GUID",
                    host -> host.roce()
                            .write("sys/class/infiniband/mlx5_0/node_guid", "0000:0000:0000:0000")
                            .environment("NCCL_IB_HCA=mlx5")),
            host(
                    "a GPU beside an E810",
                    host -> host.roce()
                            .driver("ice", "irdma")
                            .gpu()
                            .withoutModule("nvidia_peermem")
                            .write("proc/sys/kernel/osrelease", "5.4.0")),
            host(
                    "a GPU in a cloud's machine whose Ethernet is mlx5",
                    host -> host.roce()
                            .gpu()
                            .withoutModule("nvidia_peermem")
                            .write("proc/sys/kernel/osrelease", "5.4.0")
                            .write("proc/cpuinfo", "processor: 0\nflags: fpu hypervisor")),
            host(
                    "ACS as Data Direct needs it",
                    host -> host.infiniband()
                            .gpu()
                            .acs(SWITCH + "0000:02:00.0/", 0x15)
                            .acs(SWITCH + "0000:02:01.0/", 0x19)),
            host(
                    "ACS as ATS needs it",
                    host -> host.infiniband()
                            .gpu()
                            .acs(SWITCH + "0000:02:00.0/", 0x1D)
                            .acs(SWITCH + "0000:02:01.0/", 0x5D)),
            host(
                    "a provider that a variable names by its path",
                    host -> host.roce()
                            .remove("etc/libibverbs.d/mlx5.driver")
                            .environment("RDMAV_DRIVERS=/opt/lib/libmlx5")),
            host("spaces in Mooncake's list", host -> host.roce().environment("MC_TE_FILTERS=mlx5_7, mlx5_0")),
            host(
                    "a user's file that overrides NCCL's own",
                    host -> host.roce()
                            .write("etc/nccl.conf", "NCCL_IB_GID_INDEX=7")
                            .write("home/user/.nccl.conf", "NCCL_IB_GID_INDEX=3")),
            host(
                    "a job's file that overrides NCCL's own",
                    host -> host.roce()
                            .write("etc/nccl.conf", "NCCL_IB_GID_INDEX=7")
                            .write("job/nccl.conf", "NCCL_IB_GID_INDEX=3")
                            .environment("NCCL_CONF_FILE=/job/nccl.conf")),
            host("InfiniBand with no IP", HostTree::infiniband),
            host(
                    "InfiniBand with a GID index that NCCL ignores",
                    host -> host.infiniband().environment("NCCL_IB_GID_INDEX=3")),
            host(
                    "InfiniBand beside Ethernet for management",
                    host -> host.infiniband()
                            .roce("mlx5_1", "eth1", "192.0.2." + host.number)
                            .mtu("eth1", 1500 * host.number)),
            host(
                    "root with CAP_IPC_LOCK",
                    host -> host.roce().memlock("65536", "65536").capabilities(1 << 14)),
            host("a GPU on dma-buf", host -> host.roce().gpu().withoutModule("nvidia_peermem")),
            host(
                    "a GPU on dma-buf under RHEL 8",
                    host -> host.roce()
                            .gpu()
                            .withoutModule("nvidia_peermem")
                            .write("proc/sys/kernel/osrelease", "4.18.0-553.el8_10.x86_64")),
            host(
                    "a GeForce",
                    host -> host.roce()
                            .gpu()
                            .withoutModule("nvidia_peermem")
                            .write("proc/sys/kernel/osrelease", "5.4.0")
                            .write(
                                    "proc/driver/nvidia/gpus/0000:03:00.0/information",
                                    "Model: NVIDIA GeForce RTX 3090")),
            host(
                    "a virtual machine with ACS",
                    host -> host.roce()
                            .gpu()
                            .acs(SWITCH + "0000:02:00.0/", 0x1D)
                            .write("proc/cpuinfo", "processor: 0\nflags: fpu hypervisor")),
            host(
                    "EFA",
                    host -> host.efa()
                            .gpu()
                            .withoutModule("nvidia_peermem")
                            .environment("FI_PROVIDER=efa", "NCCL_IB_HCA=mlx5", "FI_EFA_IFACE=all")),
            host(
                    "iWARP with the port mapper",
                    host -> host.iwarp().mtu("eth0", 1500 * host.number).write("proc/77/comm", "iwpmd")),
            host(
                    "a ConnectX-3",
                    host -> host.roce()
                            .clearGid("mlx5_0", 1, 3)
                            .link(SWITCH + "0000:02:01.0/0000:04:01.0/driver", "sys/bus/pci/drivers/mlx4_core")),
            host(
                    "a pod that sees others' functions",
                    host -> host.roce()
                            .roceWithoutAddress("mlx5_1", "eth1")
                            .gid("mlx5_1", 3, mapped("192.0.2.99"), V2, "net1")
                            .remove("dev/infiniband/uverbs1")),
            host(
                    "a spare function with no GUID",
                    host -> host.roce()
                            .roceWithoutAddress("mlx5_1", "eth1")
                            .write("sys/class/infiniband/mlx5_1/node_guid", "0000:0000:0000:0000")),
            host(
                    "two ports in one subnet with arp_ignore",
                    host -> host.roce()
                            .roce("mlx5_1", "eth1", "192.0.2.10" + host.number)
                            .write("proc/sys/net/ipv4/conf/all/arp_ignore", "1")),
            host(
                    "a routed fabric",
                    host -> host.roce("mlx5_0", "eth0", "198.18." + host.number + ".2")
                            .environment("NCCL_IB_GID_INDEX=3")),
            host("MTUs that give one path MTU", host -> host.roce().mtu("eth0", 4192 * host.number)),
            host(
                    "a slow rail that is left out",
                    host -> host.roce()
                            .roce("mlx5_1", "eth1", "198.51.100." + host.number)
                            .mtu("eth1", 1500 * host.number)
                            .environment("NCCL_IB_HCA=^=mlx5_1")),
            host(
                    "the libraries' own syntax",
                    host -> host.roce()
                            .environment(
                                    "NCCL_IB_HCA==mlx5_0:1:0:0",
                                    "NCCL_IB_GID_INDEX=-1",
                                    "NCCL_SOCKET_IFNAME=^docker,lo",
                                    "UCX_NET_DEVICES=mlx5_0:1,eth0",
                                    "UCX_IB_GID_INDEX=auto",
                                    "NVSHMEM_HCA_PE_MAPPING=mlx5_0:1:8",
                                    "FI_VERBS_DEVICE_NAME=MLX5",
                                    "FI_VERBS_IFACE=eth")),
            host(
                    "settings of a library that is off",
                    host -> host.roce().environment("NCCL_IB_DISABLE=1", "NCCL_IB_HCA=mlx4_0", "NCCL_IB_GID_INDEX=7")),
            host(
                    "a variable that overrides NCCL's file",
                    host -> host.roce()
                            .write("etc/nccl.conf", "NCCL_IB_GID_INDEX=7")
                            .environment("NCCL_IB_GID_INDEX=3")));

    @TempDir
    Path folder;

    @ParameterizedTest
    @FieldSource("HOSTS")
    void twoSuchHostsHaveNoProblem(Consumer<HostTree> build) {
        HostTree first = HostTree.bare(folder.resolve("1"), 1);
        HostTree second = HostTree.bare(folder.resolve("2"), 2);
        build.accept(first);
        build.accept(second);

        assertThat(problems(HostTree.check(first, second))).isEmpty();
    }

    @Test
    void aPlainInfinibandHostWithAGpuHasNothingToSay() {
        Report report = HostTree.check(HostTree.bare(folder, 1).infiniband().gpu());

        assertThat(report.findings()).isEmpty();
        assertThat(report.notChecked()).isEmpty();
    }

    static final List<Arguments> NEEDLESS_NOTES = List.of(
            arguments(
                    "hostname-not-rdma",
                    host(
                            "the device of verbena run",
                            host -> host.rxe("lo", "127.48.1.1")
                                    .write("sys/class/infiniband/rxe0/board_id", "verbena-run"))),
            arguments("rdma-cm-unusable", host("EFA", host -> host.efa().remove("dev/infiniband/rdma_cm"))),
            arguments(
                    "pkey-limited",
                    host(
                            "a job that names its partition",
                            host -> host.infiniband()
                                    .write(port("mlx5_0", "pkeys/0"), "0x7fff")
                                    .environment("NCCL_IB_PKEY=1"))),
            arguments(
                    "node-guid-zero",
                    host(
                            "another pod's function",
                            host -> host.infiniband()
                                    .infiniband("mlx5_1")
                                    .write("sys/class/infiniband/mlx5_1/node_guid", "0000:0000:0000:0000")
                                    .remove("dev/infiniband/uverbs1"))),
            arguments(
                    "port-rate-low",
                    host(
                            "two vendors' adapters with no board ID",
                            host -> host.roce()
                                    .driver("ice", "irdma")
                                    .roce("mlx5_1", "eth1", "198.51.100.1")
                                    .remove("sys/class/infiniband/mlx5_0/board_id")
                                    .remove("sys/class/infiniband/mlx5_1/board_id")
                                    .write(port("mlx5_0", "rate"), "25 Gb/sec (1X EDR)"))),
            arguments(
                    "gpu-iommu",
                    host(
                            "Grace",
                            host -> host.infiniband()
                                    .gpu()
                                    .write(HostTree.GPU + "iommu_group/type", "DMA-FQ")
                                    .write(
                                            "proc/driver/nvidia/version",
                                            "NVRM version: NVIDIA UNIX Open Kernel Module for aarch64  580.95.05"))));

    @ParameterizedTest
    @FieldSource("NEEDLESS_NOTES")
    void aNoteThatDoesNotApplyIsLeftOut(String check, Consumer<HostTree> build) {
        HostTree host = HostTree.bare(folder, 1);
        build.accept(host);

        assertThat(HostTree.check(host).findings()).extracting(Finding::check).doesNotContain(check);
    }

    @Test
    void acsIsRuledOutOnlyWhereItIsSeenToBeOff() {
        HostTree host = HostTree.bare(folder, 1).infiniband().gpu();
        assertThat(SnapshotEvidence.of(host.snapshot()).canRuleOut("gpu-acs")).isTrue();

        host.write("proc/cpuinfo", "processor: 0\nflags: fpu hypervisor");
        assertThat(SnapshotEvidence.of(host.snapshot()).canRuleOut("gpu-acs")).isFalse();
    }

    /** The lists that docs/doctor.md says a copy must hold whole, where an entry that is gone is a fault. */
    private static final Pattern WHOLE_LISTS =
            Pattern.compile("sys/class/infiniband/\\w+|dev/infiniband/\\w+|usr/lib/.*/.*|etc/libibverbs.d/.*");

    @Test
    void aCopyThatLacksAnyOneFileOrFolderHasNoProblem() throws IOException {
        HostTree host = HostTree.bare(folder.resolve("1"), 1)
                .roce()
                .roceWithoutAddress("mlx5_1", "eth1")
                .gpu()
                .memlock("65536", "65536")
                .capabilities(1 << 14)
                .environment("NCCL_IB_HCA=mlx5_0:1", "NCCL_IB_GID_INDEX=3", "NCCL_SOCKET_IFNAME=eth0");
        Snapshot peer = HostTree.bare(folder.resolve("2"), 2).roce().snapshot();
        List<Path> parts = HostTree.below(host.root).stream()
                .skip(1)
                .filter(path -> !WHOLE_LISTS
                        .matcher(host.root.relativize(path).toString())
                        .matches())
                .toList();
        assertThat(parts).hasSizeGreaterThan(100);

        for (Path part : parts) {
            Path aside = Files.move(part, folder.resolve("aside"));
            assertThat(problems(Doctor.check(List.of(host.snapshot(), peer))))
                    .as("without %s", part)
                    .isEmpty();
            Files.move(aside, part);
        }
    }

    @Test
    void whatACopyLacksIsListedAsNotChecked() {
        HostTree host = HostTree.bare(folder, 1)
                .roce()
                .remove("proc")
                .remove("dev")
                .remove("usr")
                .remove(port("mlx5_0", "gids"));

        Report report = HostTree.check(host);

        assertThat(problems(report)).isEmpty();
        assertThat(String.join("\n", report.notChecked()))
                .contains(
                        "locked memory",
                        "the environment",
                        "the device file of mlx5_0",
                        "GID table of mlx5_0:1",
                        "libibverbs");
    }

    private static List<Finding> problems(Report report) {
        return report.findings().stream()
                .filter(finding -> finding.severity() == Finding.Severity.PROBLEM)
                .toList();
    }
}
