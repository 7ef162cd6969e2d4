package dev.verbena.soft.roce.cm;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.roce.RoceWire;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The connection manager, against a test that speaks in raw management datagrams. */
class ConnectionManagerTest {
    private static final int CALLER = 0xCA11;
    private static final Duration LONG = Duration.ofSeconds(20);

    @AutoClose
    private final RoceRig rig = new RoceRig(QueuePairOptions.defaults());

    private final Listener listener = rig.device.listen(7471, 2);

    ConnectionManagerTest() throws RdmaException {}

    /** A request for port 7471 from queue pair {@code id}, which expects sequence number 500 first. */
    private static byte[] request(int id) {
        byte[] body = new byte[232];
        ByteBuffer.wrap(body)
                .putInt(0, id)
                .putLong(8, 0x0106_0000 + 7471)
                .putInt(32, id << 8 | 4)
                .putInt(36, 4)
                .putInt(44, 500 << 8)
                .put(50, (byte) 0x30)
                .put(56, PortAddress.of(RoceRig.PEER.getAddress()).gid())
                .put(72, PortAddress.of(RoceRig.DEVICE.getAddress()).gid())
                .putInt(140, 0x0040_0000 | 5555);
        return body;
    }

    private List<RoceWire.Seen> send(int attribute, int... words) {
        return rig.send(RoceWire.cm(attribute, RoceWire.words(words)));
    }

    private List<RoceWire.Seen> call(int id) {
        return rig.send(RoceWire.cm(CmMessage.REQ, request(id)));
    }

    /** Returns the reply. */
    private RoceWire.Seen accept() throws Exception {
        call(CALLER);
        listener.take(LONG).accept(rig.queuePair, RoceRig.NOTHING);
        return only(CmMessage.REP, rig.after(Duration.ZERO));
    }

    private static RoceWire.Seen only(int attribute, List<RoceWire.Seen> packets) {
        assertThat(packets).extracting(RoceWire.Seen::attribute).containsExactly(attribute);
        return packets.getFirst();
    }

    private static int reason(List<RoceWire.Seen> packets) {
        return only(CmMessage.REJ, packets).body(8) & 0xFFFF;
    }

    private List<Failure> refusals() {
        return Stream.generate(rig.device::pollEvent)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .filter(event -> event.kind() == AsyncEvent.Kind.CONNECT_ERROR
                        && event.listener().isPresent())
                .map(event -> event.failure().orElseThrow())
                .toList();
    }

    /** Connects to a peer that, like Linux, accepts a path MTU of 4,096 unchecked, and hears one small packet from it. */
    private int connectToLinux() throws RdmaException {
        RoceWire.Seen request = dial();
        send(CmMessage.REP, CALLER, request.body(0), 0, 17 << 8, 0, 900 << 8, 0x0404_0000);
        rig.send(0x0A, RoceWire.ASKS | request.body(44) >>> 8, new byte[16]);
        return request.body(0);
    }

    /** Lets five seconds pass in which the peer's host answers each Get, and its queue pair nothing. */
    private void answerOnlyManagement() {
        for (int step = 0; step < 500; step++) {
            for (RoceWire.Seen sent : rig.after(Duration.ofMillis(10))) {
                if (sent.opcode() == 0x64 && sent.bytes()[23] == 0x01) {
                    byte[] response = Arrays.copyOf(sent.bytes(), sent.bytes().length - 4);
                    response[23] = (byte) 0x81;
                    rig.simulation.datagrams().send(RoceWire.seal(RoceRig.PEER, RoceRig.DEVICE, 1, response));
                }
            }
        }
    }

    private RoceWire.Seen dial() throws RdmaException {
        rig.queuePair.beginConnect(new InetSocketAddress(RoceRig.PEER.getAddress(), 7471), RoceRig.NOTHING, LONG);
        return only(CmMessage.REQ, rig.after(Duration.ZERO));
    }

    @Test
    void aRepeatedRequestIsOneCallAndGetsAReceiptThenTheSameReply() throws Exception {
        assertThat(call(CALLER)).isEmpty();
        only(CmMessage.MRA, call(CALLER));
        listener.take(LONG).accept(rig.queuePair, RoceRig.NOTHING);
        RoceWire.Seen reply = only(CmMessage.REP, rig.after(Duration.ZERO));

        assertThat(only(CmMessage.REP, call(CALLER)).body(0)).isEqualTo(reply.body(0));
        assertThat(listener.poll(Duration.ZERO)).isEmpty();
    }

    @Test
    void requestsWaitForTheCallerToConfirmAndStartAtItsSequenceNumber() throws Exception {
        int id = accept().body(0);
        rig.queuePair.postSend(1, rig.memory, 0, 8);
        only(CmMessage.REP, rig.after(Duration.ofMillis(60)));

        assertThat(RoceRig.names(send(CmMessage.RTU, CALLER, id))).containsExactly("04@500");
    }

    @Test
    void theCallersFirstPacketStandsInForALostConfirmation() throws Exception {
        int first = accept().body(20) >>> 8;

        assertThat(rig.send(0x0A, RoceWire.ASKS | first, new byte[16])).containsExactly("11@" + first + "/1f");
        assertThat(rig.after(LONG)).isEmpty();
    }

    @Test
    void aCallerThatNeverConfirmsIsGivenUp() throws Exception {
        accept();

        rig.after(LONG);

        assertThat(rig.failure().toString()).contains("peer-unreachable", "did not confirm");
    }

    @Test
    void aDisconnectMustNameTheQueuePairAndIsAnsweredAgainAfterwards() throws Exception {
        int id = accept().body(0);
        assertThat(send(CmMessage.DREQ, CALLER, id, (rig.queuePair.number() ^ 1) << 8))
                .isEmpty();
        assertThat(rig.queuePair.failure()).isEmpty();

        for (int copy = 0; copy < 2; copy++) {
            only(CmMessage.DREP, send(CmMessage.DREQ, CALLER, id, rig.queuePair.number() << 8));
        }
        assertThat(rig.failure().cause()).isEqualTo(Cause.DISCONNECTED);
    }

    @Test
    void ourDisconnectIsRepeatedUntilItIsAnswered() throws Exception {
        int id = accept().body(0);
        rig.queuePair.disconnect();

        assertThat(rig.after(Duration.ofMillis(200))).hasSize(3).allMatch(sent -> sent.body(8) >>> 8 == CALLER);
        send(CmMessage.DREP, CALLER, id);
        assertThat(rig.after(LONG)).isEmpty();
    }

    @Test
    void afterANakThePeerHasAMomentToLearnWhyBeforeItIsDisconnected() throws Exception {
        int first = accept().body(20) >>> 8;

        assertThat(rig.send(0x0C, first, RoceWire.words(0, 0, 2, 8))).containsExactly("11@" + first + "/62");
        only(CmMessage.DREQ, rig.after(Duration.ofMillis(550)));
    }

    @Test
    void aLateRequestOfAConnectionThatEndedIsStale() throws Exception {
        send(CmMessage.DREQ, CALLER, accept().body(0), rig.queuePair.number() << 8);

        assertThat(reason(call(CALLER))).isEqualTo(10);
        assertThat(listener.poll(Duration.ZERO)).isEmpty();
    }

    @Test
    void aNewCallFromAConnectedQueuePairEndsTheOldConnection() throws Exception {
        accept();
        byte[] again = request(CALLER);
        again[0] = 1;

        assertThat(rig.send(RoceWire.cm(CmMessage.REQ, again)))
                .extracting(RoceWire.Seen::attribute)
                .containsExactly(CmMessage.REJ, CmMessage.DREQ);
        assertThat(rig.failure().toString()).contains("called again");
        assertThat(rig.send(RoceWire.cm(CmMessage.REQ, again)))
                .extracting(RoceWire.Seen::attribute)
                .containsExactly(CmMessage.REJ);
        assertThat(refusals()).singleElement().asString().contains("stale");
    }

    @Test
    void aRejectionThatWasLostIsSentAgainWithItsData() throws Exception {
        call(CALLER);
        listener.take(LONG).reject(RoceWire.words(42));
        rig.sent();

        assertThat(only(CmMessage.REJ, call(CALLER)).body(84)).isEqualTo(42);
    }

    @ParameterizedTest(name = "{3}")
    @CsvSource({
        "15, 0x01, 8, another port",
        "43, 0x02, 9, an unreliable connection",
        "71, 0x01, 12, a source that is not the packet's",
        "87, 0x01, 12, a destination that is not ours",
        "50, 0x50, 26, an MTU over 4096",
        "50, 0x30, 26, no MTU",
        "140, 0x10, 28, another version of the IP header"
    })
    void aRequestThatCannotBeServedIsRejectedWithItsReason(int at, int flip, int reason, String what) throws Exception {
        byte[] body = request(CALLER);
        body[at] ^= (byte) flip;

        assertThat(reason(rig.send(RoceWire.cm(CmMessage.REQ, body)))).as(what).isEqualTo(reason);
        assertThat(refusals()).as("what the listener's owner is told").hasSize(reason == 8 ? 0 : 1);
        assertThat(listener.poll(Duration.ZERO)).isEmpty();
    }

    @Test
    void callersBeyondTheBacklogAreRejectedAndThoseThatWaitTooLongMakeRoom() {
        call(1);
        call(2);

        assertThat(reason(call(3))).isEqualTo(3);
        assertThat(rig.device.pollEvent().orElseThrow().toString()).contains("backlog of 2");
        assertThat(rig.after(LONG)).extracting(RoceWire.Seen::attribute).containsExactly(CmMessage.REJ, CmMessage.REJ);
        assertThat(call(4)).isEmpty();
    }

    @Test
    void aCallerConfirmsEachCopyOfTheReplyAndStartsAtItsSequenceNumber() throws Exception {
        int id = dial().body(0);

        for (int copy = 0; copy < 2; copy++) {
            only(CmMessage.RTU, send(CmMessage.REP, CALLER, id, 0, 17 << 8, 0, 900 << 8));
        }
        rig.queuePair.postSend(1, rig.memory, 0, 8);
        assertThat(rig.sent()).containsExactly("04@900");
    }

    /** As Linux does when its program ends between its reply and our confirmation. */
    @Test
    void aListenerThatTakesBackItsReplyEndsTheConnection() throws Exception {
        int id = dial().body(0);
        only(CmMessage.RTU, send(CmMessage.REP, CALLER, id, 0, 17 << 8));
        assertThat(send(CmMessage.REJ, CALLER, id, 28)).isEmpty();
        assertThat(rig.queuePair.failure().map(Failure::cause)).contains(Cause.DISCONNECTED);
    }

    @Test
    void aCallerAsksAgainWithASmallerMtuWhenItsOwnIsRejected() throws Exception {
        RoceWire.Seen first = dial();

        RoceWire.Seen second = only(CmMessage.REQ, send(CmMessage.REJ, 0, first.body(0), 26));

        assertThat(List.of(first.body(48) >> 12 & 15, second.body(48) >> 12 & 15))
                .containsExactly(5, 4);
    }

    @Test
    void aCallerWhoseEveryMtuIsRejectedFailsForThat() throws Exception {
        List<RoceWire.Seen> sent = List.of(dial());
        for (int mtu = 4096; mtu >= 256; mtu /= 2) {
            sent = send(CmMessage.REJ, 0, only(CmMessage.REQ, sent).body(0), 26);
        }

        assertThat(rig.failure().cause()).isEqualTo(Cause.MTU_MISMATCH);
    }

    @Test
    void anMtuThatTheRouteDoesNotCarryIsRejectedAndBothEndsAreToldTheSize() {
        rig.simulation.datagrams().setRouteMtu(RoceRig.PEER.getAddress(), 1500);
        byte[] body = request(CALLER);
        body[50] = 0x50;

        List<RoceWire.Seen> answer = rig.send(RoceWire.cm(CmMessage.REQ, body));

        assertThat(reason(answer)).isEqualTo(26);
        assertThat(answer.getFirst().bytes()).asString(US_ASCII).contains("use a path MTU of 1024");
        assertThat(refusals()).singleElement().asString().contains("mtu-mismatch", "4096", "at most 1024", "mtu 1500");
    }

    @Test
    void aQueuePairThatFallsSilentOnAHostThatAnswersIsLinuxWithASmallerInterface() throws Exception {
        connectToLinux();
        rig.queuePair.postSend(1, rig.memory, 0, 8);

        answerOnlyManagement();

        assertThat(rig.failure().toString()).contains("mtu-mismatch", "--mtu 1024");
    }

    @Test
    void aDisconnectWithNoEvidenceOnlyMentionsTheMtu() throws Exception {
        int id = connectToLinux();

        send(CmMessage.DREQ, CALLER, id, rig.queuePair.number() << 8);

        assertThat(rig.failure().toString()).contains("[disconnected]", "--mtu 1024");
    }

    @Test
    void aHostThatFallsSilentAltogetherIsUnreachable() throws Exception {
        connectToLinux();
        rig.queuePair.postSend(1, rig.memory, 0, 8);

        rig.after(LONG);

        assertThat(rig.failure().cause()).isEqualTo(Cause.PEER_UNREACHABLE);
    }

    @Test
    void aQueuePairThatHasSentALargePacketAndThenFallsSilentIsUnreachable() throws Exception {
        connectToLinux();
        rig.send(0x0A, 0, new byte[16], new byte[2048]);
        rig.queuePair.postSend(1, rig.memory, 0, 8);

        answerOnlyManagement();

        assertThat(rig.failure().cause()).isEqualTo(Cause.PEER_UNREACHABLE);
    }

    @Test
    void aLargeReadThatGetsOnlyRnrNaksIsNotRetriedForEver() throws Exception {
        connectToLinux();
        rig.queuePair.postRead(1, rig.memory, 0, 4096, 0x1000, 5);

        for (int count = 0; count < 9; count++) {
            rig.acknowledge(900, 0x20);
            rig.after(Duration.ofMillis(656));
        }

        assertThat(rig.failure().toString()).contains("mtu-mismatch", "RNR NAK", "--mtu 1024");
    }

    @Test
    void aCallerRepeatsItsRequestAndWithdrawsItAtTheDeadline() throws Exception {
        int id = dial().body(0);

        List<RoceWire.Seen> sent = rig.after(LONG);

        assertThat(sent).hasSizeGreaterThan(20).last().returns(CmMessage.REJ, RoceWire.Seen::attribute);
        assertThat(rig.failure().toString()).contains("peer-unreachable", "UDP port 4791");
        assertThat(reason(send(CmMessage.REP, CALLER, id))).isEqualTo(6);
    }

    @Test
    void aReplyFromAnotherHostConnectsNothing() throws Exception {
        byte[] reply = RoceWire.cm(CmMessage.REP, RoceWire.words(CALLER, dial().body(0)));

        rig.send(RoceWire.seal(new InetSocketAddress(Simulation.host(3), 1), RoceRig.DEVICE, 0, reply));

        assertThat(rig.queuePair.state()).isEqualTo(QueuePair.State.CONNECTING);
    }

    @Test
    void shortAndUnknownDatagramsAreDroppedAndCounted() {
        byte[] whole = RoceWire.cm(CmMessage.REQ, request(CALLER));
        byte[] wrongKey = whole.clone();
        wrongKey[15]++;
        List<byte[]> bad = List.of(
                Arrays.copyOf(whole, whole.length - 4),
                wrongKey,
                RoceWire.mad(0x0207_0203, CmMessage.REQ, request(CALLER)),
                RoceWire.mad(0x0107_0103, CmMessage.REQ, request(CALLER)),
                RoceWire.cm(0x17, request(CALLER)));

        assertThat(bad).allSatisfy(mad -> assertThat(rig.send(mad)).isEmpty());
        assertThat(rig.counted("dropped_malformed")).isEqualTo(bad.size());
    }

    @Test
    void anAgentHoldsOnlySoManyRequests() throws Exception {
        rig.device.serveManagement(6);

        for (int count = 0; count < 70; count++) {
            rig.send(RoceWire.mad(0x0106_0101, 0x10, RoceRig.NOTHING));
        }

        assertThat(rig.counted("dropped_no_room")).isEqualTo(6);
    }

    @Property(tries = 200)
    void noMessagesFromOneCallerDisturbAnothersConnection(@ForAll long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        ConnectionManagerTest test = new ConnectionManagerTest();
        try (RoceRig own = test.rig) {
            int id = test.accept().body(0);
            for (int count = 0; count < 20; count++) {
                byte[] body = request(random.nextInt(1, 4));
                ByteBuffer.wrap(body).putInt(4, random.nextBoolean() ? id : 0);
                body[random.nextInt(body.length)] = (byte) random.nextInt();
                own.send(RoceWire.cm(random.nextInt(0x0F, 0x19), body));
            }

            assertThat(own.queuePair.failure()).isEmpty();
        }
    }

    @Test
    void aRequestHasTheTrafficClassOfItsPortInThePrimaryPath() throws Exception {
        rig.simulation.device(1, RoceRig.ROCE.withTrafficClass(104));

        assertThat(dial().body(92) >>> 24).isEqualTo(104);
    }
}
