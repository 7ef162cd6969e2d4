package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.Direction;
import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.ScsiException;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Our initiator on Linux's {@code ib_srpt}. */
@Interop
class SrpInitiatorTest {
    private static final int MIB = 1 << 20;

    @ParameterizedTest
    @CsvSource({"IWARP_IPV4, false", "ROCE_IPV4, false", "IWARP_IPV4, true", "ROCE_IPV4, true"})
    void writesAndReadsBackOnLinuxsTarget(Link link, boolean standing, Lab lab) throws Exception {
        byte[] data = new byte[(link == Link.IWARP_IPV4 ? 64 : 8) * MIB];
        new SplittableRandom(link.tap().hashCode() + (standing ? 1 : 0)).nextBytes(data);
        byte[] back = new byte[data.length];
        try (var initiator = SrpInitiator.connect(
                List.of(linuxTarget(lab, link)), options(link).withStandingRegistrations(standing))) {
            assertThat(initiator.luns()).containsExactly(0);
            RemoteDisk disk = initiator.disk(0);
            assertThat(disk.vendor()).isEqualTo("LIO-ORG");
            assertThat(disk.size()).isEqualTo(256 * MIB);

            disk.write(0, MemorySegment.ofArray(data));
            disk.flush();
            disk.read(0, MemorySegment.ofArray(back));

            assertThat(Arrays.mismatch(data, back)).isEqualTo(-1);
            assertThat(initiator.counters()).containsEntry("reconnects", 0L);
        }
        assertThat(lab.guest("head -c " + data.length + " /dev/shm/disk.img | md5sum")
                        .awaitSuccess())
                .startsWith(HexFormat.of()
                        .formatHex(MessageDigest.getInstance("MD5").digest(data)));
    }

    @Test
    void smallCommandsAndErrorsWorkOnLinuxsTarget(Lab lab) throws Exception {
        Link link = Link.IWARP_IPV4;
        try (var initiator = SrpInitiator.connect(List.of(linuxTarget(lab, link)), options(link))) {
            RemoteDisk disk = initiator.disk(0);
            DiskQueue queue = disk.openQueue(200, 200 * 512);
            for (int block = 0; block < 200; block++) {
                queue.memory().asSlice(block * 512L, 512).fill((byte) block);
                queue.write(block, block * 512L, block * 512L, 512);
            }
            while (queue.outstanding() > 0) {
                assertThat(queue.await(Lab.DEADLINE)).isPositive();
                while (queue.next()) {
                    queue.throwIfFailed();
                }
            }
            MemorySegment seven = queue.memory().asSlice(7 * 512, 512);
            MemorySegment zeros = MemorySegment.ofArray(new byte[512]);
            assertThat(disk.compareAndWrite(7 * 512, zeros, seven)).isFalse();
            assertThat(disk.compareAndWrite(7 * 512, seven, zeros)).isTrue();
            disk.unmap(8 * 512, 8 * 512);

            MemorySegment back = MemorySegment.ofArray(new byte[200 * 512]);
            disk.read(0, back);
            queue.memory().asSlice(7 * 512, 9 * 512).fill((byte) 0);
            assertThat(back.mismatch(queue.memory())).isEqualTo(-1);
            assertThatThrownBy(() ->
                            disk.execute(new byte[] {(byte) 0xEE, 0, 0, 0, 0, 0}, Direction.NONE, MemorySegment.NULL))
                    .isInstanceOf(ScsiException.class)
                    .hasMessageContaining("ILLEGAL REQUEST");
        }
    }

    @Test
    void onRoceLinuxsTargetIsDiscoveredAndNeedsNoIdentifiers(Lab lab) throws Exception {
        Link link = Link.ROCE_IPV4;
        TargetAddress known = linuxTarget(lab, link);
        String host = link.guest().getHostAddress();

        String listing =
                lab.verbena("disk discover " + host + " --provider roce").awaitSuccess();

        assertThat(listing).contains("Linux SRP target", "ioc_guid=%016x".formatted(known.iocGuid()));
        assertThat(lab.verbena("disk info " + host + ":5555 --provider roce").awaitSuccess())
                .contains("LIO-ORG");
    }

    @Test
    void aLoginWithoutIdentifiersIsToldWhatToGive(Lab lab) throws Exception {
        Link link = Link.IWARP_IPV4;
        TargetAddress bare = TargetAddress.of(linuxTarget(lab, link).socketAddress());

        assertThatThrownBy(() -> SrpInitiator.connect(List.of(bare), options(link)))
                .hasMessageContaining("reason 0x00010003")
                .hasMessageContaining("id_ext=HEX");
    }

    @ParameterizedTest
    @EnumSource(names = {"ROCE_IPV4", "IWARP_IPV4"})
    @Lengthy
    void theDiskCommandWorksOnTheKernelsDevices(Link link, Lab lab) throws Exception {
        String target = linuxTarget(lab, link) + " --provider ibverbs ";

        lab.guest("head -c 3M /dev/urandom >/run/out && " + lab.verbenaScript("disk write " + target + "/run/out --yes")
                        + " && " + lab.verbenaScript("disk read " + target + "- --length 3m")
                        + " | cmp - /run/out && cmp -n 3M /run/out /dev/shm/disk.img")
                .awaitSuccess();
    }

    @ParameterizedTest
    @EnumSource(names = {"ROCE_IPV4", "IWARP_IPV4"})
    @Lengthy
    void standingRegistrationsWorkOnTheKernelsDevices(Link link, Lab lab) throws Exception {
        String target = linuxTarget(lab, link) + " --provider ibverbs --standing-registrations ";

        lab.guest("head -c 3M /dev/urandom >/run/out && " + lab.verbenaScript("disk write " + target + "/run/out --yes")
                        + " && " + lab.verbenaScript("disk read " + target + "- --length 3m")
                        + " | cmp - /run/out && cmp -n 3M /run/out /dev/shm/disk.img")
                .awaitSuccess();
    }

    /** siw has no memory windows, so each grant would be a registration with a key of its own. */
    @Test
    @Lengthy
    void onSiwTheCommandsOfALoadShareOneKey(Lab lab) throws Exception {
        Link link = Link.IWARP_IPV4;
        String address = Rping.text(lab.freshPort(link.host()));
        lab.verbena("target --memory 1m --listen " + address).awaitOutput("listening on");
        Capture capture = lab.capture(link);

        lab.guest(lab.verbenaScript("disk load " + address
                        + " --provider ibverbs --standing-registrations --bs 1k --depth 4 --seconds 2 --warmup 0"))
                .awaitSuccess();

        // The Writes of 1 KiB are the load's. Their DDP and RDMAP header takes 14 bytes.
        List<String> keys =
                List.of(capture.tshark("-Y", "iwarp_mpa.ulpdulength == 1038", "-T", "fields", "-e", "iwarp_ddp.stag")
                        .strip()
                        .split("[,\\s]+"));
        assertThat(keys).hasSizeGreaterThan(8).containsOnly(keys.getFirst());
    }

    private static InitiatorOptions options(Link link) {
        return InitiatorOptions.defaults()
                .withDeviceOptions(DeviceOptions.defaults().withProvider(ServedImage.providerOn(link)))
                .withLoginTimeout(Lab.DEADLINE)
                .withCommandTimeout(Lab.DEADLINE);
    }

    /** It is set up once a boot. */
    static TargetAddress linuxTarget(Lab lab, Link link) throws IOException, InterruptedException {
        String script =
                Files.readString(Path.of(System.getProperty("verbena.checkout"), "testing/lab/guest-srp-target"));
        String lines = lab.guest("[ -s /run/srp-target ] || (\n" + script + "\n) >/run/srp-target; cat /run/srp-target")
                .awaitSuccess();
        return lines.lines()
                .filter(line -> line.contains("dest=" + link.guest().getHostAddress()))
                .map(line -> TargetAddress.parse(line.substring(line.indexOf(' '))))
                .findFirst()
                .orElseThrow(() -> new AssertionError("Linux's target did not start:\n" + lines));
    }
}
