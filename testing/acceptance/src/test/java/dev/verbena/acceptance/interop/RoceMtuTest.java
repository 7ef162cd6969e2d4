package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.TargetAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Software RoCE and Linux's rxe on interfaces with different MTUs. Our side is a process of its own each time, since a
 * process remembers the path MTUs that have failed.
 */
@Interop
class RoceMtuTest {
    private static final Link LINK = Link.ROCE_IPV4;
    private static final String ROUTE = LINK.guest().getHostAddress() + "/32 dev " + LINK.tap();
    private static final String TABLE = "netdev roce_mtu";

    private int original;

    @BeforeEach
    void noteMtu(Lab lab) throws Exception {
        original = Integer.parseInt(
                lab.guest("cat /sys/class/net/eth0/mtu").awaitSuccess().strip());
    }

    @AfterEach
    void restore(Lab lab) throws Exception {
        lab.host("nft", "add table %1$s; delete table %1$s".formatted(TABLE)).awaitSuccess();
        ip(lab, "route flush " + ROUTE);
        setMtus(lab, original, original);
    }

    private static void ip(Lab lab, String arguments) throws IOException, InterruptedException {
        lab.host(("ip " + arguments).split(" ")).awaitSuccess();
    }

    private static void setMtus(Lab lab, int ours, int linux) throws IOException, InterruptedException {
        ip(lab, "link set " + LINK.tap() + " mtu " + ours);
        lab.guest("ip link set eth0 mtu " + linux + " && ip route flush cache").awaitSuccess();
    }

    /** Drops RoCE's packets of over 1,500 bytes, each way, and sends no ICMP. */
    private static void dropLargePackets(Lab lab) throws IOException, InterruptedException {
        String chain =
                "chain on_%1$s { type filter hook %1$s device %2$s priority 0; udp dport 4791 ip length > 1500 drop; };";
        lab.host(
                        "nft",
                        "table %s { %s %s }"
                                .formatted(
                                        TABLE,
                                        chain.formatted("ingress", LINK.tap()),
                                        chain.formatted("egress", LINK.tap())))
                .awaitSuccess();
    }

    private static Command pingLinux(Lab lab, int size, String options) throws IOException, InterruptedException {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Rping.serve(lab, address, size);
        // The long timeout is for a busy machine. The diagnosis does not wait for it.
        return lab.verbena("ping %s --provider roce --count 3 --timeout 60 --size %d %s"
                .formatted(Rping.text(address), size, options));
    }

    private static Command serve(Lab lab, InetSocketAddress address) throws IOException, InterruptedException {
        Command server = lab.verbena("ping --provider roce --listen " + Rping.text(address));
        server.awaitOutput("listening on");
        return server;
    }

    private static void assertAdvises1024(Command command) throws IOException, InterruptedException {
        assertThat(command.awaitExit()).isOne();
        assertThat(command.output()).contains("[mtu-mismatch]", "--mtu 1024");
    }

    @Test
    void theCallersSmallerMtuIsUsedInEachRole(Lab lab) throws Exception {
        setMtus(lab, 1500, 4200);
        pingLinux(lab, 60_000, "").awaitSuccess();

        setMtus(lab, 4200, 1500);
        InetSocketAddress address = lab.freshPort(LINK.host());
        serve(lab, address);
        Rping.assertRounds(lab.guest(Rping.clientScript(address, 60_000, 3)), 3);
    }

    @Test
    void linuxsLargerMtuIsRejectedAndTheLogsAdviceMendsIt(Lab lab) throws Exception {
        setMtus(lab, 4200, 4200);
        InetSocketAddress address = lab.freshPort(LINK.host());
        Command server = serve(lab, address);
        Rping.assertRounds(lab.guest(Rping.clientScript(address, 60_000, 3)), 3);

        setMtus(lab, 1500, 4200);
        Command rejected = lab.guest(Rping.clientScript(address, 60_000, 3));
        rejected.awaitExit();
        assertThat(rejected.output()).contains("RDMA_CM_EVENT_REJECTED, error 26");
        server.awaitOutput("ip link set DEVICE mtu 1500");
        assertThat(server.output()).contains("[mtu-mismatch]", "path MTU of 4096", "at most 1024");

        setMtus(lab, 1500, 1500);
        Rping.assertRounds(lab.guest(Rping.clientScript(address, 60_000, 3)), 3);
    }

    @Test
    void linuxAcceptsAnMtuThatItCannotSendAndTheAdvisedOptionMendsIt(Lab lab) throws Exception {
        setMtus(lab, 4200, 1500);

        assertAdvises1024(pingLinux(lab, 2000, ""));

        pingLinux(lab, 2000, "--mtu 1024").awaitSuccess();
    }

    @Test
    void theInitiatorLogsInAgainWithAnMtuThatLinuxCanSend(Lab lab) throws Exception {
        setMtus(lab, 4200, 1500);
        TargetAddress target = SrpInitiatorTest.linuxTarget(lab, LINK);

        // In a race of its own, ib_srpt sometimes disconnects at once and leaves no evidence. It may do so at every
        // login.
        Command info = lab.verbena("disk info --provider roce " + target);
        for (int runs = 1; runs < 5 && info.awaitExit() != 0 && info.output().contains("[disconnected]"); runs++) {
            info = lab.verbena("disk info --provider roce " + target);
        }

        assertThat(info.awaitSuccess()).contains("[mtu-mismatch]", "LIO-ORG");
    }

    @Test
    void theRoutesMtuIsProposedAndNotTheInterfaces(Lab lab) throws Exception {
        setMtus(lab, 4200, 1500);
        ip(lab, "route add " + ROUTE + " mtu 1500");

        pingLinux(lab, 60_000, "").awaitSuccess();
    }

    @Test
    void aLinkThatDropsLargePacketsIsFoundInEachRole(Lab lab) throws Exception {
        setMtus(lab, 4200, 4200);
        dropLargePackets(lab);

        assertAdvises1024(pingLinux(lab, 2000, ""));

        InetSocketAddress address = lab.freshPort(LINK.host());
        Command server = serve(lab, address);
        lab.guest(Rping.clientScript(address, 2000, 1));
        server.awaitOutput("ip link set DEVICE mtu 1500");
        assertThat(server.output()).contains("[mtu-mismatch]", "probes of 1024 bytes");
    }
}
