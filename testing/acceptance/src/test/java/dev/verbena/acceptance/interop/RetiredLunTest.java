package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.support.Addresses;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code verbena target} restarts with one image fewer, while Linux's {@code ib_srp} has another one open. */
@Interop
class RetiredLunTest {
    private static final Link LINK = Link.IWARP_IPV4;
    private static final int MIB = 1 << 20;
    private static final String LUNS = "ls /sys/class/scsi_disk | cut -d: -f4 | sort -n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, 0})
    void linuxReconnectsAndNoByteReachesAnotherImage(int retired, Lab lab) throws Exception {
        List<Integer> luns = new ArrayList<>(List.of(0, 1, 2, 3));
        for (int lun : luns) {
            Files.write(image(lun), original(lun));
        }
        String options = " --state " + folder + " --listen " + Addresses.format(lab.freshPort(LINK.host()));
        Command target = lab.verbena("target " + images(luns) + options);
        String line = addTargetLine(target);
        try (var linux = new LinuxInitiator(lab, LINK, line)) {
            awaitDisks(linux, 4);
            linux.run("echo 1 | tee /sys/class/srp_remote_ports/*/reconnect_delay");
            // The disk stays open from before the restart until after it, as under a mounted file system.
            Command writer = linux.start("""
                    rm -f /run/restarted
                    exec 3<>/dev/$(ls /sys/class/scsi_disk/*:2/device/block)
                    head -c 1M /dev/zero | tr '\\0' B | dd bs=1M iflag=fullblock conv=fsync >&3
                    echo written once
                    until [ -e /run/restarted ]; do sleep 0.1; done
                    head -c 1M /dev/zero | tr '\\0' A | dd bs=1M iflag=fullblock conv=fsync >&3""");
            writer.awaitOutput("written once");
            linux.run("echo 1 | tee /sys/class/scsi_disk/*:" + retired + "/device/delete");
            target.stop();
            luns.remove(Integer.valueOf(retired));

            Command refused = lab.verbena("target " + images(luns) + options);
            assertThat(refused.awaitExit()).isEqualTo(2);
            target = lab.verbena(lineAfter("  verbena ", refused));

            assertThat(addTargetLine(target)).isEqualTo(line);
            target.awaitOutput("logged in");
            lab.guest("touch /run/restarted").awaitSuccess();
            writer.awaitSuccess();
        }
        try (var linux = new LinuxInitiator(lab, LINK, line)) {
            awaitDisks(linux, 3);
            assertThat(linux.run(LUNS).lines().map(Integer::valueOf))
                    .as("what a new scan finds")
                    .isEqualTo(luns);
        }
        target.stop();

        for (int lun = 0; lun < 4; lun++) {
            byte[] expected = original(lun);
            if (lun == 2) {
                Arrays.fill(expected, 0, MIB, (byte) 'B');
                Arrays.fill(expected, MIB, 2 * MIB, (byte) 'A');
            }
            assertThat(Arrays.mismatch(Files.readAllBytes(image(lun)), expected))
                    .as("the first wrong byte of image %d", lun)
                    .isEqualTo(-1);
        }
    }

    private static void awaitDisks(LinuxInitiator linux, int count) throws Exception {
        linux.run("until [ $(ls /dev/sd? | wc -l) = " + count + " ]; do sleep 0.1; done");
    }

    private static String addTargetLine(Command target) throws Exception {
        target.awaitOutput("listening on");
        return "id_ext=" + lineAfter("id_ext=", target);
    }

    private static String lineAfter(String start, Command command) throws Exception {
        String output = command.output();
        return output.lines()
                .filter(line -> line.startsWith(start))
                .findAny()
                .orElseThrow(() -> new AssertionError(output))
                .substring(start.length());
    }

    private Path image(int lun) {
        return folder.resolve("b" + lun + ".img");
    }

    private String images(List<Integer> luns) {
        return luns.stream().map(lun -> image(lun).toString()).collect(Collectors.joining(" "));
    }

    private static byte[] original(int lun) {
        byte[] bytes = new byte[4 * MIB];
        Arrays.fill(bytes, (byte) ('0' + lun));
        return bytes;
    }
}
