package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.srp.server.TargetEvent;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.RejectedException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce", "shm"})
class LoginTest {
    private final String provider;
    private final TestDisk disk = new TestDisk("one", LoopbackTarget.MIB);

    LoginTest(String provider) {
        this.provider = provider;
    }

    @Test
    void theResponseGrantsWhatLinuxAsksFor() throws Exception {
        try (var loopback = new LoopbackTarget(provider, disk)) {
            byte[] response = loopback.raw().queuePair.privateData();

            assertThat(HexFormat.of().formatHex(response, 0, 28))
                    .isEqualTo("c0000000" + "00000080" + "000000000000004d" + "00002044" + "00000120" + "00068000");
            assertThat(loopback.pollEvent(TargetEvent.Kind.LOGIN).toString())
                    .endsWith("logged in as 0000000000000000:0000000000000001");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "11, 2, 0, no SRP login request",
        "13, 1, 2, requests of 73796 bytes",
        "47, 1, 3, asked for target",
        "9, 14, 4, buffer formats 0xe",
        "10, 2, 5, multi-channel"
    })
    void aWrongFieldGetsItsOwnReason(int at, byte value, int reason, String words) throws Exception {
        byte[] login = RawInitiator.login(1, 0);
        login[at] = value;
        try (var loopback = new LoopbackTarget(provider, disk)) {
            assertThat(reasonFor(loopback, login)).isEqualTo(0x10000 + reason);
            assertThat(loopback.pollEvent(TargetEvent.Kind.REFUSED).toString()).contains(words);
        }
    }

    @Test
    void anAddressThatIsNotAllowedIsRefused() throws Exception {
        try (var loopback =
                new LoopbackTarget(provider, TargetOptions.defaults().withAllowed(_ -> false), disk)) {
            assertThatThrownBy(loopback::connect)
                    .hasMessageContaining("not allowed")
                    .hasMessageContaining("0x00010006");
        }
    }

    @Test
    void channelsAreLimitedButAFullTargetLetsAnInitiatorReplaceItsOwn() throws Exception {
        try (var loopback =
                new LoopbackTarget(provider, TargetOptions.defaults().withChannelLimits(3, 2), disk)) {
            loopback.raw(RawInitiator.login(1, 0));
            assertThat(loopback.raw(RawInitiator.login(1, 1)).loginResponse().get(26) & 3)
                    .isEqualTo(2);
            assertThat(reasonFor(loopback, RawInitiator.login(1, 1))).isEqualTo(0x10006);
            LoopbackTarget.await("the refused channel to go", () -> loopback.target.channels() == 2);
            loopback.raw(RawInitiator.login(2, 0));
            assertThat(reasonFor(loopback, RawInitiator.login(3, 0))).isEqualTo(0x10001);

            assertThat(loopback.raw(RawInitiator.login(2, 0)).loginResponse().get(26) & 3)
                    .isEqualTo(1);
        }
    }

    @Test
    void aNewLoginClosesTheInitiatorsOldChannelsAndNoOthers() throws Exception {
        try (var loopback = new LoopbackTarget(provider, disk)) {
            RawInitiator first = loopback.raw(RawInitiator.login(1, 0));
            RawInitiator second = loopback.raw(RawInitiator.login(1, 1));
            RawInitiator stranger = loopback.raw(RawInitiator.login(2, 0));

            loopback.raw(RawInitiator.login(1, 0));

            first.awaitHangUp();
            second.awaitHangUp();
            assertThat(stranger.call(RawInitiator.testUnitReady(1, 0)).status()).isZero();
        }
    }

    @Test
    void twoHostsWithSiwsEmptyGuidAreTwoInitiators() throws Exception {
        try (var loopback = new LoopbackTarget(provider, disk)) {
            RawInitiator first = loopback.raw(RawInitiator.login(0, 0));
            loopback.raw(RawInitiator.login(0, 0));

            assertThat(first.call(RawInitiator.testUnitReady(1, 0)).status()).isZero();
        }
    }

    @Test
    void aWriteOfAReplacedLoginNeverLandsOnOneOfTheNew() throws Exception {
        try (var loopback = new LoopbackTarget(provider, disk);
                disk) {
            disk.hold("write");
            loopback.raw().send(RawInitiator.immediate(1, 0, LoopbackTarget.random(1, 512)));
            disk.awaitHeld(1);
            disk.holdNoMore();

            RawInitiator fresh = loopback.raw();
            fresh.send(RawInitiator.immediate(1, 0, LoopbackTarget.random(2, 512)));
            fresh.call(RawInitiator.testUnitReady(2, 0));
            assertThat(loopback.target.channels())
                    .as("the old one keeps its memory")
                    .isEqualTo(2);
            disk.release();

            assertThat(fresh.response().status()).isZero();
            LoopbackTarget.await("the old channel to go", () -> loopback.target.channels() == 1);
            assertThat(disk.at(0, 512)).isEqualTo(LoopbackTarget.random(2, 512));
        }
    }

    @Test
    void theIdentifiersFollowFromTheFirstDisksSerialForGood() throws Exception {
        try (var loopback = new LoopbackTarget(provider, disk)) {
            assertThat(loopback.address.toString())
                    .startsWith("id_ext=026c99947bf3775f,ioc_guid=026c99947bf3775f,dest=127.");
        }
    }

    private static int reasonFor(LoopbackTarget loopback, byte[] login) {
        ByteBuffer reject = ByteBuffer.wrap(catchThrowableOfType(RejectedException.class, () -> loopback.raw(login))
                .privateData());
        assertThat(reject.get(0)).isEqualTo((byte) 0xC2);
        return reject.getInt(4);
    }
}
