package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.net.InetSocketAddress;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Each end refuses a bad request, and the other learns why. siw exchanges a Terminate's layer and type, both in those
 * it sends and in those it logs.
 */
@Interop
class TerminateTest {
    private static final Link LINK = Link.IWARP_IPV4;

    private Lab lab;
    private Device device;

    @BeforeEach
    void open(Lab lab) throws Exception {
        this.lab = lab;
        lab.capture(LINK);
        device = Device.at(LINK.host(), DeviceOptions.defaults().withProvider("iwarp"));
    }

    @AfterEach
    void close() {
        device.close();
    }

    @Test
    void weRefuseAReadUnderAWrongKey() throws Exception {
        Connection connection = callRping();
        RemoteRegion source = RpingSteps.source(connection, "secret").remote();

        Failure failure = failureOf(() -> RpingSteps.offer(connection, withWrongKey(source)));

        assertThat(failure.cause()).as("%s", failure).isEqualTo(Cause.BAD_REMOTE_BUFFER);
        assertLinuxLogs(0, 1, 0); // RDMAP, remote protection, invalid STag
    }

    @Test
    void weRefuseAWriteUnderAWrongKey() throws Exception {
        Connection connection = callRping();
        MemoryRegion sink = device.allocate(RpingSteps.SIZE, Access.REMOTE_WRITE);
        RpingSteps.offer(connection, RpingSteps.source(connection, "text").remote());

        Failure failure = failureOf(() -> RpingSteps.offer(connection, withWrongKey(sink.remote())));

        assertThat(failure.cause()).as("%s", failure).isEqualTo(Cause.BAD_REMOTE_BUFFER);
        assertThat(sink.memory().getString(0)).isEmpty();
        assertLinuxLogs(1, 1, 0); // DDP, tagged buffer, invalid STag
    }

    @Test
    void linuxRefusesAReadUnderAWrongKey() throws Exception {
        Connection connection = acceptRping();
        RemoteRegion source = RpingSteps.takeOffer(connection);
        MemoryRegion sink = device.allocate(RpingSteps.SIZE, Access.READ_SINK);

        Failure failure = failureOf(() -> connection.read(withWrongKey(source), sink));

        assertRefused(failure, Cause.BAD_REMOTE_BUFFER, "invalid STag");
    }

    @Test
    void linuxRefusesAReadPastTheEnd() throws Exception {
        Connection connection = acceptRping();
        RemoteRegion source = RpingSteps.takeOffer(connection);
        RemoteRegion shifted = new RemoteRegion(source.address() + 1, source.key(), source.length());
        MemoryRegion sink = device.allocate(RpingSteps.SIZE, Access.READ_SINK);

        Failure failure = failureOf(() -> connection.read(shifted, sink));

        assertRefused(failure, Cause.BAD_REMOTE_BUFFER, "base or bounds violation");
    }

    @Test
    void linuxRefusesAWriteUnderAWrongKey() throws Exception {
        Connection connection = callRping();
        MemoryRegion source = RpingSteps.source(connection, "text");
        RpingSteps.offer(connection, source.remote());

        Failure failure = failureOf(() -> {
            connection.write(source, new RemoteRegion(0x1000, 0x123400, RpingSteps.SIZE));
            connection.receive();
        });

        assertRefused(failure, Cause.BAD_REMOTE_BUFFER, "invalid STag");
    }

    @Test
    void linuxRefusesASendThatIsTooLong() throws Exception {
        Connection connection = acceptRping();
        RpingSteps.takeOffer(connection);

        Failure failure = failureOf(() -> {
            connection.send(new byte[100]);
            connection.receive();
        });

        // siw never sends the code for a long message, but the one for a missing receive.
        assertRefused(failure, Cause.NO_RECEIVE_POSTED, "too long");
    }

    private Connection callRping() throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Rping.serve(lab, address, RpingSteps.SIZE);
        return device.connect(address);
    }

    private Connection acceptRping() throws Exception {
        Listener listener = device.listen(0);
        lab.guest(Rping.clientScript(listener.address(), RpingSteps.SIZE, 1));
        return listener.take(Lab.DEADLINE).accept();
    }

    private static RemoteRegion withWrongKey(RemoteRegion region) {
        return new RemoteRegion(region.address(), region.key() ^ 0x0100_0000, region.length());
    }

    private static Failure failureOf(ThrowingCallable call) {
        RdmaException exception = catchThrowableOfType(RdmaException.class, call);
        assertThat(exception).as("the connection's failure").isNotNull();
        return exception.failure();
    }

    private static void assertRefused(Failure failure, Cause cause, String answer) {
        assertThat(failure.cause()).as("%s", failure).isEqualTo(cause);
        assertThat(String.join(" ", failure.facts())).containsIgnoringCase(answer);
    }

    private void assertLinuxLogs(int layer, int type, int code) throws Exception {
        Lab.await(() -> lab.kernelLog().stream().anyMatch(line -> line.contains("TERM")));
        assertThat(lab.kernelLog())
                .filteredOn(line -> line.contains("TERM"))
                .singleElement()
                .asString()
                .endsWith("siw: got TERMINATE. layer %d, type %d, code %d".formatted(type, layer, code));
    }
}
