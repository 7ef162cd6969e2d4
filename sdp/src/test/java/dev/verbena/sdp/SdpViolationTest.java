package dev.verbena.sdp;

import static dev.verbena.sdp.RawPeer.ABORT_CONN;
import static dev.verbena.sdp.RawPeer.DATA;
import static dev.verbena.sdp.RawPeer.DIS_CONN;
import static dev.verbena.sdp.RawPeer.RDMA_RD_COMPL;
import static dev.verbena.sdp.RawPeer.SRC_AVAIL;
import static dev.verbena.sdp.RawPeer.SUSP_COMM;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RejectedException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SdpViolationTest extends AgainstRawPeer {
    private static final byte[] ONE = {1};

    private static Arguments bad(String fact, Function<RawPeer, ByteBuffer> message) {
        return argumentSet(fact, fact, message);
    }

    static Stream<Arguments> badMessages() {
        return Stream.of(
                bad("shorter than a header", _ -> ByteBuffer.allocate(15)),
                bad("gives a length of 18", peer -> peer.compose(DATA, ONE).putInt(4, 18)),
                bad("gives a length of 4294967295", peer -> peer.compose(DATA).putInt(4, -1)),
                bad("its headers take 32", peer -> peer.compose(SRC_AVAIL, ONE)),
                bad("unknown type 0x42", peer -> peer.compose(0x42)),
                bad("a Hello that nothing called for", peer -> peer.compose(0)),
                bad("message 1 where 2 was due", peer -> peer.compose(DATA).putInt(8, 1)),
                bad("message 3 where 2 was due", peer -> peer.compose(DATA).putInt(8, 3)),
                bad("acknowledged message 9", peer -> peer.compose(DATA).putInt(12, 9)),
                bad("took back 32 credits", peer -> peer.compose(DATA).putShort(2, (short) 0)),
                bad("advertised 0 bytes", peer -> peer.compose(SRC_AVAIL, RawPeer.advert(0, 1, 1, ONE))),
                bad("advertised 4294967295 bytes", peer -> peer.compose(SRC_AVAIL, RawPeer.advert(-1, 1, 1, ONE))),
                bad("past the last address", peer -> peer.compose(SRC_AVAIL, RawPeer.advert(9, 1, -2, ONE))),
                bad("read 5 bytes, but 0 were on offer", peer -> peer.compose(RDMA_RD_COMPL, RawPeer.count(5))));
    }

    private Failure failureOfReading() {
        Throwable thrown = catchThrowable(() -> socket.getInputStream().readAllBytes());
        assertThat(thrown).isInstanceOf(SocketException.class).hasMessageStartingWith("Connection reset");
        return SocketBytes.failureOf(thrown);
    }

    private void assertViolation(Failure failure, String fact) {
        assertThat(failure.cause()).isEqualTo(Cause.PROTOCOL_VIOLATION);
        assertThat(failure.toString()).contains(fact);
    }

    @ParameterizedTest
    @MethodSource("badMessages")
    void aBadMessageResetsItsSocketAndNoOther(String fact, Function<RawPeer, ByteBuffer> message) throws Exception {
        SocketHosts.Pair bystanders = hosts.connect();
        peer.send(DATA, (byte) 'a');

        peer.send(message.apply(peer));

        peer.expect(ABORT_CONN);
        assertThat(SocketBytes.read(socket, 1)).isEqualTo("a");
        assertViolation(failureOfReading(), fact);
        SocketBytes.write(bystanders.client(), "fine");
        assertThat(SocketBytes.read(bystanders.server(), 4)).isEqualTo("fine");
    }

    @Test
    void dataMayNotUseTheLastTwoCredits() throws Exception {
        socket.setReceiveBufferSize(4096);
        for (int message = 0; message < 15; message++) {
            peer.send(DATA, new byte[8000]);
        }

        peer.expect(ABORT_CONN);
        assertViolation(failureOfReading(), "credits that are kept for other messages");
    }

    @Test
    void aDisConnCannotCutAnAdvertShort() throws Exception {
        socket.setReceiveBufferSize(4096);
        peer.offer(new byte[100_000]);
        peer.send(DIS_CONN);

        peer.expect(ABORT_CONN);
        assertViolation(failureOfReading(), "DisConn while its SrcAvail was unanswered");
    }

    @Test
    void dataMayNotFollowDisConn() throws Exception {
        peer.send(DIS_CONN);
        peer.send(DATA, ONE);

        peer.expect(ABORT_CONN);
        assertViolation(
                SocketBytes.failureOf(catchThrowable(() -> SocketBytes.write(socket, "x"))), "Data after its DisConn");
    }

    @Test
    void noMoreCanBeReadThanWasOffered() throws Exception {
        socket.getOutputStream().write(new byte[100_064]);
        peer.expect(SRC_AVAIL);

        peer.send(RDMA_RD_COMPL, RawPeer.count(100_001));

        assertViolation(failureOfReading(), "read 100001 bytes, but 100000 were on offer");
    }

    @Test
    void anAdvertOfMemoryThatIsNotThereNamesTheRead() throws Exception {
        peer.send(SRC_AVAIL, RawPeer.advert(1000, 0x1234, 0x5678, ONE));

        assertThat(failureOfReading().cause()).isEqualTo(Cause.BAD_REMOTE_BUFFER);
    }

    @Test
    void aRequestToMoveTheConnectionResetsIt() throws Exception {
        peer.send(SUSP_COMM, new byte[8]);

        assertThat(failureOfReading().cause()).isEqualTo(Cause.INCOMPATIBLE_PEER);
    }

    @Test
    void aDisconnectWithoutDisConnIsNoEndOfStream() {
        peer.close();

        assertThat(failureOfReading().cause()).isEqualTo(Cause.DISCONNECTED);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 1, not an SDP Hello",
        "16, 0x11, version 1",
        "19, 0, no adverts",
        "3, 2, 2 buffers",
        "26, 0, of 0 bytes"
    })
    void aBadHelloIsRejectedWithTheReason(int at, byte value, String reason) throws Exception {
        RejectedException rejection = catchThrowableOfType(
                RejectedException.class, () -> call(RawPeer.hello().put(at, value)));

        assertThat(rejection.privateData()).asString(US_ASCII).contains(reason);
        assertThat(hosts.call(listener.getLocalPort()).isConnected()).isTrue();
    }

    @Test
    void aListenerThatIsNotSdpRefusesWithTheReason() throws Exception {
        Listener other = hosts.devices.getLast().listen(0);
        BackgroundTask<Socket> call =
                BackgroundTask.call(() -> hosts.call(other.address().getPort()));

        other.take(SocketHosts.DEADLINE).accept();

        assertThat(call.thrown()).isInstanceOf(ConnectException.class).hasMessageContaining("not an SDP HelloAck");
    }
}
