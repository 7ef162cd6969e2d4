package dev.verbena.acceptance.run;

import static dev.verbena.acceptance.run.ShimTest.LIBRARIES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Runs on hosts that are set up in other ways. Some of those are made in a mount namespace. */
@NativeTest
class RunHostTest {
    private static Outcome withOwnMounts(NativeRun run, String script) throws Exception {
        return run.shell("unshare --map-root-user --mount bash -euo pipefail <<'END'\n" + script + "END");
    }

    @Test
    void aTmpdirThatIsLongOrHasASpaceOrIsMissingIsPassedOver(NativeRun run) throws Exception {
        Outcome outcome = run.shell("""
                mkdir 'a b' "$(printf %0100d 0)"
                for name in 'a b' 000* missing; do
                  TMPDIR=$PWD/$name verbena run -- ibv_devinfo | grep -c PORT_ACTIVE
                done
                """);

        assertThat(outcome.assertStatus(0).out()).isEqualTo("1\n".repeat(3));
    }

    @Test
    void aTmpdirThatIsMountedWithNoexecWillDo(NativeRun run) throws Exception {
        run.compile("processes", LIBRARIES);

        Outcome outcome = withOwnMounts(run, """
                mkdir tmp
                mount -t tmpfs -o noexec none tmp
                TMPDIR=$PWD/tmp verbena run -- sh -c './processes plain; ls tmp'
                ls tmp
                """);

        assertThat(outcome.assertStatus(0).out()).matches("transferred\nverbena-run-\\w+\n");
    }

    @Test
    void theHostsOwnDevicesAreHidden(NativeRun run) throws Exception {
        Outcome outcome = withOwnMounts(run, """
                mount -t tmpfs none /sys/class
                mkdir -p /sys/class/{infiniband/mlx5_0,infiniband_verbs/uverbs7,infiniband_mad/umad7}
                echo mlx5_0 >/sys/class/infiniband_verbs/uverbs7/ibdev
                verbena run -- bash -c '
                  ibv_devices
                  ls /sys/class/infiniband{,_verbs,_mad} /dev/infiniband
                  cat /sys/class/infiniband_verbs/uverbs7/ibdev
                  echo /sys/class/infiniband/*
                  verbena devices --provider ibverbs'
                """);

        assertThat(outcome.assertStatus(0).out())
                .contains("rxe0", "uverbs0")
                .doesNotContain("mlx5", "uverbs7", "umad7");
    }

    @Test
    void aMissingProviderIsNamedWithItsPackage(NativeRun run) throws Exception {
        Outcome outcome = withOwnMounts(run, """
                mount -t tmpfs none /usr/lib/*/libibverbs
                verbena run -- ibv_devinfo
                """);

        assertThat(outcome.status()).isNotZero();
        assertThat(outcome.err()).contains("rxe provider was not found. Install ibverbs-providers");
    }

    @Test
    void aMissingLibibverbsIsNamedWithItsPackage(NativeRun run) throws Exception {
        Outcome outcome = withOwnMounts(run, """
                mount --bind /dev/null /usr/lib/*/libibverbs.so.1
                verbena run -- ibv_devinfo
                """);

        assertThat(outcome.assertStatus(127).err()).contains("libibverbs was not found. Install libibverbs1");
    }

    @Test
    void withNoCompilerTheBuildGoesOnAndRunSaysWhatToInstall(NativeRun run) throws Exception {
        Files.copy(Path.of("../../uverbs/src/main/c/build.sh"), run.folder().resolve("build.sh"));
        Path launcher = Installation.in(run.folder().resolve("bare"), name -> !name.endsWith(".so"))
                .launcher();

        Outcome build = run.shell("CC=no-such-compiler bash <(cat build.sh) shim.so; test ! -e shim.so");
        Outcome outcome = run.shell(launcher + " run -- true");

        assertThat(build.assertStatus(0).err()).contains("is left out");
        assertThat(outcome.assertStatus(1).err()).contains("Install a C compiler (gcc and libc6-dev");
    }

    @Test
    void noOtherUserIsServedNotEvenRoot(NativeRun run) throws Exception {
        assumeTrue(NativeRun.isRoot(), "only root can act as other users");
        RunningScript running = run.start("echo \"shim $LD_PRELOAD.\"; read -r || ibv_devinfo");
        Path shim = Path.of(running.awaitOutput("shim (.*\\.so)\\.").group(1));

        Outcome stranger = run.startPrivilegedShell("setpriv --reuid 65533 test -e " + shim.resolveSibling("socket"))
                .finish();
        Outcome root =
                run.startPrivilegedShell("LD_PRELOAD=" + shim + " ibv_devinfo").finish();

        assertThat(shim.resolveSibling("socket")).exists();
        assertThat(stranger.assertStatus(1).err()).isEmpty();
        assertThat(root.err()).contains("Failed to open device");
        assertThat(running.finish().assertStatus(0).out()).contains("PORT_ACTIVE");
    }
}
