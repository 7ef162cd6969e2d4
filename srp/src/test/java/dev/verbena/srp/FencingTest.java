package dev.verbena.srp;

import static dev.verbena.srp.RawInitiator.IN_DIRECT;
import static dev.verbena.srp.RawInitiator.OUT_IMMEDIATE;
import static dev.verbena.srp.RawInitiator.command;
import static dev.verbena.srp.RawInitiator.immediate;
import static dev.verbena.srp.RawInitiator.login;
import static dev.verbena.srp.RawInitiator.management;
import static dev.verbena.srp.RawInitiator.testUnitReady;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.server.LunOptions;
import dev.verbena.srp.server.ReservationStatus;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reservations through a whole target: with commands in flight, logins that come and go, and a restart. */
class FencingTest {
    private static final int GOOD = 0;
    private static final int CONFLICT = 0x18;
    private static final int TASK_ABORTED = 0x40;
    private static final int LUN_RESET = 8;
    private static final int RESERVE = 1;
    private static final int PREEMPT_AND_ABORT = 5;
    private static final int REGISTER_AND_IGNORE = 6;
    private static final byte[] RESERVE_6 = {0x16};
    private static final byte[] BLOCK = new byte[512];

    private final TestDisk disk = new TestDisk("one", LoopbackTarget.MIB);
    private final TargetOptions options;
    private final Path directory;
    private final LoopbackTarget loopback;

    FencingTest(@TempDir Path directory) throws IOException {
        this.directory = directory;
        options = TargetOptions.defaults().withStateDirectory(directory);
        loopback = new LoopbackTarget("iwarp", options, disk);
        loopback.keep(disk);
    }

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    /** With APTPL, and the type Write Exclusive, Registrants Only. */
    private static ByteBuffer reserveOut(long tag, int action, long key, long actionKey) {
        byte[] cdb = {0x5F, (byte) action, 5, 0, 0, 0, 0, 0, 24, 0};
        return command(tag, 0, cdb, OUT_IMMEDIATE, 20 + 24)
                .putInt(24)
                .putLong(68, key)
                .putLong(76, actionKey)
                .put(88, (byte) 1);
    }

    /** Logs in, and registers the initiator's GUID as its key. */
    private RawInitiator registered(long guid) throws Exception {
        RawInitiator host = loopback.raw(login(guid, 0));
        assertThat(host.call(reserveOut(1, REGISTER_AND_IGNORE, 0, guid)).status())
                .isEqualTo(GOOD);
        return host;
    }

    private ReservationStatus status() {
        return loopback.target.status().luns().getFirst().reservations();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void preemptAndAbortIsAnsweredOnlyOnceTheVictimsWriteHasLeftTheDisk(boolean victimIsGone) throws Exception {
        RawInitiator survivor = registered(1);
        RawInitiator victim = registered(2);
        victim.call(reserveOut(1, RESERVE, 2, 0));
        disk.hold("write");
        victim.send(immediate(7, 0, BLOCK));
        disk.awaitHeld(1);
        if (victimIsGone) {
            victim.close();
            LoopbackTarget.await(
                    "the logout", () -> loopback.target.status().logins().size() == 1);
        }

        survivor.send(reserveOut(2, PREEMPT_AND_ABORT, 1, 2));
        if (!victimIsGone) {
            assertThat(victim.response().status()).isEqualTo(TASK_ABORTED);
            assertThat(victim.call(immediate(8, 1, BLOCK)).sense()).isEqualTo("6/2a/05");
            assertThat(victim.call(immediate(8, 1, BLOCK)).status()).isEqualTo(CONFLICT);
        }
        assertNoResponseIsPending(survivor);
        disk.release();

        assertThat(survivor.response().status()).isEqualTo(GOOD);
        assertThat(disk.calls).containsExactly("write 0");
        assertThat(survivor.call(immediate(3, 1, BLOCK)).status()).isEqualTo(GOOD);
    }

    /** WRITE SAME with NDOB has no data-out, so with a data-in buffer it looks like a read. */
    @Test
    void preemptAndAbortWaitsForAWriteThatOffersADataInBuffer() throws Exception {
        RawInitiator survivor = registered(1);
        RawInitiator victim = registered(2);
        byte[] writeZeros = {(byte) 0x93, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0};
        disk.hold("write");
        victim.send(
                command(7, 0, writeZeros, IN_DIRECT, 16).putLong(0).putInt(0).putInt(512));
        disk.awaitHeld(1);

        survivor.send(reserveOut(2, PREEMPT_AND_ABORT, 1, 2));
        assertThat(victim.response().status()).isEqualTo(TASK_ABORTED);
        assertNoResponseIsPending(survivor);
        disk.release();

        assertThat(survivor.response().status()).isEqualTo(GOOD);
    }

    @Test
    void aHolderThatPreemptsItsOwnKeyAbortsItsOwnCommands() throws Exception {
        RawInitiator holder = registered(1);
        holder.call(reserveOut(1, RESERVE, 1, 0));
        disk.hold("write");
        holder.send(immediate(7, 0, BLOCK));
        disk.awaitHeld(1);

        holder.send(reserveOut(2, PREEMPT_AND_ABORT, 1, 1));
        assertThat(holder.response().status()).isEqualTo(TASK_ABORTED);
        disk.release();

        assertThat(holder.response().status()).isEqualTo(GOOD);
        assertThat(status().registrants().getFirst().isHolder()).isTrue();
    }

    /** Each call fails if the next response is another command's. */
    private static void assertNoResponseIsPending(RawInitiator host) throws Exception {
        for (int tag = 10; tag < 200; tag++) {
            host.call(testUnitReady(tag, 0));
        }
    }

    @Test
    void ofTwoHostsThatFenceEachOtherExactlyOneWins() throws Exception {
        List<RawInitiator> hosts = List.of(registered(1), registered(2));
        hosts.getFirst().call(reserveOut(1, RESERVE, 1, 0));
        for (int round = 0; round < 20; round++) {
            hosts.get(0).send(reserveOut(2, PREEMPT_AND_ABORT, 1, 2));
            hosts.get(1).send(reserveOut(2, PREEMPT_AND_ABORT, 2, 1));
            List<Integer> statuses = List.of(
                    hosts.get(0).response().status(), hosts.get(1).response().status());

            assertThat(statuses).containsOnlyOnce(GOOD);
            int loser = 1 - statuses.indexOf(GOOD);
            assertThat(status().registrants())
                    .extracting(ReservationStatus.Registrant::key)
                    .containsExactly(2L - loser);
            hosts.get(loser).call(testUnitReady(3, 0));
            assertThat(hosts.get(loser)
                            .call(reserveOut(4, REGISTER_AND_IGNORE, 0, loser + 1))
                            .status())
                    .isEqualTo(GOOD);
        }
    }

    @Test
    void aHostThatLogsInToARestartedTargetStillHoldsItsReservation() throws Exception {
        registered(1).call(reserveOut(1, RESERVE, 1, 0));
        int targetPort = loopback.target.status().logins().getFirst().relativeTargetPort();
        loopback.target.close();

        SrpTarget restarted = loopback.keep(new SrpTarget(List.of(disk), options.withObserver(_ -> {})));
        restarted.listen(loopback.device, loopback.address.socketAddress().getPort());

        assertThat(loopback.raw(login(1, 0)).call(immediate(1, 0, BLOCK)).status())
                .isEqualTo(GOOD);
        assertThat(loopback.raw(login(2, 0)).call(immediate(1, 0, BLOCK)).status())
                .isEqualTo(CONFLICT);
        ReservationStatus status = restarted.status().luns().getFirst().reservations();
        assertThat(status.type()).hasValue("write-exclusive-registrants-only");
        assertThat(status.survivesRestart()).isTrue();
        assertThat(status.registrants())
                .map(each -> List.of(each.key(), each.initiatorPort(), each.relativeTargetPort(), each.isHolder()))
                .containsExactly(List.of(1L, "0000000000000000:0000000000000001", targetPort, true));
    }

    @Test
    void aFencedHostStaysFencedWhenItsLunIsRemovedAndAddedAgain() throws Exception {
        registered(1).call(reserveOut(1, RESERVE, 1, 0));

        loopback.target.removeLun(0);
        loopback.target.addLun(0, disk);

        assertThat(loopback.raw(login(2, 0)).call(immediate(1, 0, BLOCK)).status())
                .isEqualTo(CONFLICT);
    }

    @Test
    void aDiskWhoseRemovalTimedOutIsAddedAgainWithItsReservations() throws Exception {
        RawInitiator host = registered(1);
        disk.hold("write");
        host.send(immediate(7, 0, BLOCK));
        disk.awaitHeld(1);
        assertThatThrownBy(() -> loopback.target.removeLun(0, Duration.ZERO)).isInstanceOf(TimeoutException.class);
        assertThatThrownBy(() -> loopback.target.addLun(0, disk)).hasMessageContaining("is still being removed");

        disk.release();
        host.close();
        LoopbackTarget.await("the write's return", () -> loopback.target.channels() == 0);
        loopback.target.addLun(0, disk);

        assertThat(status().registrants()).hasSize(1);
    }

    @Test
    void aSecondTargetIsRefusedADiskWhoseReservationsTheFirstKeeps() throws Exception {
        registered(1);
        var other = new TestDisk("two", 512);

        assertThatThrownBy(() -> new SrpTarget(List.of(other, new TestDisk("one", 512)), options).close())
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("LUN 1: ")
                .hasMessageContaining("another LUN or target uses");
    }

    @Test
    void aTargetThatFailsToStartLeavesNoReservationFileLocked() throws Exception {
        registered(1);
        loopback.target.close();
        Files.writeString(directory.resolve("two.reservations"), "");
        assertThatThrownBy(() -> new SrpTarget(List.of(disk, new TestDisk("two", 512)), options))
                .hasMessageContaining("it is damaged");
        assertThatThrownBy(() -> new SrpTarget(List.of(disk, disk), options)).hasMessageContaining("same serial");

        try (var restarted = new SrpTarget(List.of(disk), options)) {
            assertThat(restarted.status().luns().getFirst().reservations().registrants())
                    .hasSize(1);
        }
    }

    @Test
    void aDiskWithADamagedFileIsNotServed() throws IOException {
        Files.writeString(directory.resolve("two.reservations"), "");

        assertThatThrownBy(() -> loopback.target.addLun(1, new TestDisk("two", 512)))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("two.reservations: it is damaged");
        assertThat(loopback.target.status().luns()).hasSize(1);
    }

    @Test
    void hostsThatAllHaveTheGuidZeroDoNotShareAReservation() throws Exception {
        RawInitiator holder = loopback.raw(login(0, 0));
        RawInitiator other = loopback.raw(login(0, 0));
        holder.call(reserveOut(1, REGISTER_AND_IGNORE, 0, 1));
        holder.call(reserveOut(1, RESERVE, 1, 0));

        assertThat(other.call(immediate(1, 0, BLOCK)).status()).isEqualTo(CONFLICT);
        assertThat(holder.call(immediate(1, 0, BLOCK)).status()).isEqualTo(GOOD);
        assertThat(status().registrants().getFirst().address()).hasValue(holder.device.address());
    }

    @ParameterizedTest
    @ValueSource(strings = {"reset", "logout", "new login", "masking"})
    void reserve6EndsWithA(String event) throws Exception {
        RawInitiator holder = loopback.raw(login(1, 0));
        RawInitiator other = loopback.raw(login(2, 0));
        assertThat(holder.call(command(1, 0, RESERVE_6, 0, 0)).status()).isEqualTo(GOOD);
        assertThat(other.call(immediate(1, 0, BLOCK)).status()).isEqualTo(CONFLICT);
        assertThat(status().type()).hasValue("spc2-reserve");

        switch (event) {
            case "reset" -> {
                other.call(management(2, 0, LUN_RESET, 0));
                assertThat(other.call(testUnitReady(3, 0)).sense()).isEqualTo("6/29/03");
            }
            case "logout" -> {
                holder.close();
                LoopbackTarget.await("the release", () -> status().type().isEmpty());
            }
            case "new login" -> loopback.raw(login(1, 0));
            default ->
                loopback.target.setLunOptions(0, LunOptions.defaults().withAllowed(other.device.address()::equals));
        }

        assertThat(other.call(immediate(4, 0, BLOCK)).status()).isEqualTo(GOOD);
    }
}
