package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.client.IoController;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.srp.wire.DeviceManagement;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.ManagementAgent;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.ServiceAddress;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
    @AutoClose
    private final LoopbackTarget loopback = new LoopbackTarget(
            "roce", TargetOptions.defaults().withIdentifiers(0xAB, 0xCD), new TestDisk("one", LoopbackTarget.MIB));

    @AutoClose
    private final Device asker = Device.at(LoopbackTarget.freshHost(), loopback.deviceOptions);

    DiscoveryTest() throws IOException {}

    @Test
    void aTargetIsFoundAndTakesTheOriginalLogin() throws Exception {
        List<IoController> controllers =
                IoController.discover(asker, loopback.device.address(), LoopbackTarget.DEADLINE);

        assertThat(controllers).singleElement().hasToString("Verbena SRP target (00000000000000cd)");
        TargetAddress found = controllers.getFirst().targets().getFirst();
        assertThat(found.toString())
                .startsWith("id_ext=00000000000000ab,ioc_guid=00000000000000cd,dgid=")
                .endsWith("service_id=00000000000000cd");
        try (var initiator = SrpInitiator.connect(found, loopback.options())) {
            assertThat(initiator.disk(0).serial()).isEqualTo("one");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2, 1, 0x10, 0, 0x04",
        "1, 2, 0x10, 0, 0x0C",
        "1, 1, 0x20, 0, 0x0C",
        "1, 1, 0x11, 2, 0x100",
        "1, 1, 0x12, 0x10101, 0x1C"
    })
    void aQuestionThatHasNoAnswerGetsAStatus(int version, int method, int attribute, int modifier, int status)
            throws Exception {
        var question = ManagementDatagram.of(6, version, method, attribute).withModifier(modifier);

        assertThat(asker.askManagement(loopback.device.address(), question, LoopbackTarget.DEADLINE)
                        .status())
                .isEqualTo(status);
    }

    @Test
    void aSecondTargetAtTheAddressIsReachedByItsPort() throws Exception {
        var second = loopback.keep(new SrpTarget(List.of(new TestDisk("two", LoopbackTarget.MIB))));
        TargetAddress bare = TargetAddress.of(second.listen(loopback.device, 0).socketAddress());

        assertThat(loopback.keep(SrpInitiator.connect(bare, loopback.options()))
                        .disk(0)
                        .serial())
                .isEqualTo("two");
    }

    @Test
    void aServiceIdOnIwarpIsExplained() {
        TargetAddress service = TargetAddress.of(new ServiceAddress(loopback.device.address(), 1));

        assertThatThrownBy(() -> SrpInitiator.connect(service)).hasMessageContaining("cannot call a service ID");
    }

    @Test
    void aServiceIdThatNobodyListensOnIsExplained() {
        TargetAddress service = TargetAddress.of(new ServiceAddress(loopback.device.address(), 1));

        assertThatThrownBy(() -> SrpInitiator.connect(service, loopback.options()))
                .hasMessageContainingAll("[connection-rejected]", "HOST:PORT");
    }

    @Test
    void theIdentifiersOfAnotherMakersTargetAreAskedForAndKept() throws Exception {
        Device host = loopback.keep(Device.at(LoopbackTarget.freshHost(), loopback.deviceOptions));
        ManagementAgent agent = host.serveManagement(DeviceManagement.CLASS);
        var target = loopback.keep(new SrpTarget(
                List.of(new TestDisk("two", LoopbackTarget.MIB)),
                TargetOptions.defaults().withIdentifiers(1, 2)));
        TargetAddress whole = target.listen(host, 0);
        var login = new FutureTask<>(
                () -> SrpInitiator.connect(TargetAddress.of(whole.socketAddress()), loopback.options()));
        Thread.startVirtualThread(login);
        byte[] profile = DeviceManagement.encodeProfile(2, 128, 4, 64, 512);
        profile[40 + 64] = 'X';

        agent.take().respond(0, DeviceManagement.encodeUnit());
        agent.take().respond(0, profile);
        agent.take().respond(0, DeviceManagement.encodeService(DeviceManagement.Service.of(1, 2)));

        assertThat(loopback.keep(login.get()).address()).isEqualTo(whole);
    }
}
