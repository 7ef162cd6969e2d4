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
