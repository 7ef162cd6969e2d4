package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.standin.Model;
import dev.verbena.acceptance.standin.StandIn;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.Verbs.Mr;
import dev.verbena.ibverbs.ffi.Verbs.RecvWr;
import dev.verbena.ibverbs.ffi.Verbs.Sge;
import dev.verbena.ibverbs.ffi.Verbs.Wc;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.Status;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** mlx5 and hns copy a small message to its receive's address inside {@code ibv_poll_cq}, whatever became of the key. */
class InlineReceiveCases extends StandInCases {
    private static final int INLINE_BYTES = 32;

    private final Map<Long, Integer> keysOfReceives = new ConcurrentHashMap<>();
    private final Set<Integer> deregistered = ConcurrentHashMap.newKeySet();
    private final AtomicInteger copiesIntoFreedMemory = new AtomicInteger();

    private void copyInPoll(Model model) {
        library.pretend(model);
        for (String post : List.of("ops.post_recv", "ops.post_srq_recv")) {
            library.before(
                    post,
                    call -> StandIn.requestsOf(call).stream()
                            .filter(wr -> RecvWr.NUM_SGE.get(wr) > 0)
                            .forEach(wr ->
                                    keysOfReceives.put(RecvWr.WR_ID.get(wr), Sge.LKEY.getInt(RecvWr.SG_LIST.get(wr)))));
        }
        library.before("ibv_dereg_mr", call -> deregistered.add(Mr.LKEY.getInt(call.argument(0))));
        library.onCompletion(wc -> {
            Integer key = keysOfReceives.remove(Wc.WR_ID.get(wc));
            // The device underneath does check the key, where the adapter would have put the message in the entry.
            boolean arrived = Wc.STATUS.get(wc) == Status.LOC_PROT_ERR.code()
                    || (Wc.STATUS.get(wc) == Status.SUCCESS.code() && Wc.BYTE_LEN.get(wc) <= INLINE_BYTES);
            if (key != null && arrived && deregistered.contains(key)) {
                copiesIntoFreedMemory.incrementAndGet();
            }
        });
    }

    @AfterEach
    void noPollWroteToFreedMemory() {
        assertThat(copiesIntoFreedMemory).hasValue(0);
    }

    @ParameterizedTest
    @EnumSource(names = {"CONNECTX_5", "HNS"})
    void aMessageThatHasArrivedIsTakenBeforeItsRegionCloses(Model model) throws Exception {
        copyInPoll(model);
        Pair pair = fabric.pair();
        MemoryRegion inbox = pair.server().zeros(8, Access.LOCAL_WRITE);
        pair.server().receive(1, inbox);
        pair.client().send(2, pair.client().random(8));
        pair.client().sent(2);

        inbox.close();

        pair.server().received(1);
        pair.assertWorks();
    }

    @Test
    void closingTheRegionOfAPostedReceiveFailsItsQueuePairAtOnce() throws Exception {
        copyInPoll(Model.CONNECTX_5);
        Pair pair = fabric.pair();
        MemoryRegion inbox = pair.server().zeros(8, Access.LOCAL_WRITE);
        pair.server().receive(1, inbox);

        inbox.close();

        assertThat(pair.server().queuePair().state()).isEqualTo(QueuePair.State.ERROR);
        pair.client().send(2, pair.client().random(8));
        Done.next(pair.server().receives()).assertIs(1, Status.LOC_PROT_ERR);
        assertThat(pair.server().assertEnds(Cause.BAD_LOCAL_BUFFER).toString()).contains("closed before the region");
    }

    @Test
    void aReceiveThatIsPostedAfterItsRegionClosedNamesNoMemory() throws Exception {
        copyInPoll(Model.CONNECTX_5);
        Pair pair = fabric.pair();
        MemoryRegion inbox = pair.server().zeros(8, Access.LOCAL_WRITE);
        ReceiveBatch batch =
                pair.server().queuePair().receiveBatch(1).receive(1).into(inbox, 0, 8);
        inbox.close();

        assertThat(batch.post()).isTrue();
        pair.client().send(2, pair.client().random(8));

        Done.next(pair.server().receives()).assertIs(1, Status.LOC_PROT_ERR);
        pair.server().assertEnds(Cause.BAD_LOCAL_BUFFER);
    }

    @Test
    void closingTheRegionOfASharedReceiveFailsTheQueueAndItsQueuePairs() throws Exception {
        copyInPoll(Model.CONNECTX_5);
        SharedReceiveQueue shared = fabric.server().domain().createSharedReceiveQueue(4, 1);
        QueuePairOptions sharing = QueuePairOptions.defaults().withSharedReceiveQueue(shared);
        Pair pair = fabric.connect(End.on(fabric.client()), End.on(fabric.server(), sharing));
        Pair bystander = fabric.pair();
        MemoryRegion inbox = pair.server().zeros(8, Access.LOCAL_WRITE);
        assertThat(shared.postReceive(1, inbox, 0, 8)).isTrue();

        inbox.close();

        assertThat(pair.server().queuePair().failure().map(Failure::cause)).contains(Cause.BAD_LOCAL_BUFFER);
        assertThat(shared.pollEvent().map(AsyncEvent::kind)).contains(AsyncEvent.Kind.SRQ_ERR);
        assertThat(Fabric.failureOf(() -> End.on(fabric.server(), sharing)).cause())
                .isEqualTo(Cause.BAD_LOCAL_BUFFER);
        bystander.assertWorks();
    }
}
