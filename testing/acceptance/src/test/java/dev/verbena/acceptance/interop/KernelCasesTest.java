package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.adapter.Kit;
import dev.verbena.acceptance.standin.StandIn;
import dev.verbena.acceptance.suite.Journal;
import dev.verbena.acceptance.suite.Result;
import dev.verbena.acceptance.suite.SuiteLauncher;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the provider's cases that need siw underneath the stand-in, or a bond and a device of their own, in the guest. */
@Interop
class KernelCasesTest {
    @Test
    @Timeout(400)
    void theProviderCopesWithIwarpsDriversAndWithChangesToTheHost(Lab lab) throws Exception {
        Path folder = Lab.SHARE.resolve("kernel-cases");
        lab.host("rm", "-rf", folder.toString()).awaitSuccess();
        var _ = Kit.pack(Lab.CHECKOUT, folder);

        lab.guest("""
                        set -e
                        modprobe bonding max_bonds=0
                        modprobe dummy numdummies=0
                        ip link add bond9 type bond mode active-backup fail_over_mac active
                        for slave in slave8 slave9; do ip link add $slave type dummy; ip link set $slave master bond9; done
                        ip link set bond9 up
                        ip address add 198.18.9.2/24 dev bond9
                        rdma link add rxe9 type rxe netdev bond9
                        """).awaitSuccess();
        try {
            runCases(lab, folder);
        } finally {
            // This waits for every context of rxe9, and librdmacm keeps one until its process ends.
            lab.guest("rdma link delete rxe9 && for link in bond9 slave8 slave9; do ip link delete $link; done")
                    .awaitSuccess();
        }
    }

    private static void runCases(Lab lab, Path folder) throws Exception {
        String address = Link.IWARP_IPV4.guest().getHostAddress();
        // The shared folder is not cached, so the guest runs from a copy.
        lab.guest("""
                        rm -rf /run/cases && cp -r %1$s/lib /run/cases &&
                        %2$s -cp '/run/cases/*' -Dverbena.contract.provider=ibverbs -Dverbena.contract.patience=60 \\
                          -Dverbena.contract.client=%3$s -Dverbena.contract.server=%3$s -D%4$s=%5$s.kernel %6$s %1$s/report.tsv .
                        """.formatted(
                                folder,
                                GuestJava.JAVA,
                                address,
                                SuiteLauncher.PACKAGE,
                                StandIn.class.getPackageName(),
                                SuiteLauncher.class.getName()))
                .awaitSuccess();

        assertThat(new Journal(folder.resolve("report.tsv")).read().results())
                .hasSize(8)
                .allSatisfy(result -> assertThat(result.verdict())
                        .as("%s: %s", result.name(), result.reason())
                        .isEqualTo(Result.Verdict.PASSED));
    }
}
