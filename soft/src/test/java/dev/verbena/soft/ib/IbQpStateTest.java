package dev.verbena.soft.ib;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IbQpStateTest {
    private IbRig rig;
    private Endpoint client;
    private Endpoint server;

    @BeforeEach
    void open() throws Exception {
        rig = new IbRig(IbQpType.RC);
        client = rig.client;
        server = rig.server;
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aRefusedStepNamesWhatIsWrongAndChangesNothing() {
        assertThatThrownBy(() -> client.modify(IbQpState.INIT, Endpoint.INIT_MASK))
                .hasMessageContaining("needs IBV_QP_ACCESS_FLAGS");
        assertThatThrownBy(
                        () -> client.modify(IbQpState.INIT, Endpoint.INIT_MASK | IbQpAttr.ACCESS_FLAGS | IbQpAttr.QKEY))
                .hasMessageContaining("does not take IBV_QP_QKEY");
        assertThatThrownBy(() -> client.modify(IbQpState.ERR, 0))
                .hasFieldOrPropertyWithValue("errno", IbException.EINVAL);
        assertThat(client.qp.state()).isEqualTo(IbQpState.RESET);
        assertThat(client.qp.query().qpAccessFlags).isZero();
    }

    @Test
    void aQueryGivesWhatEachStepSet() throws Exception {
        rig.connect();
        client.attr.curQpState = IbQpState.RTS;
        client.attr.qkey = 0;
        assertThat(client.qp.query()).usingRecursiveComparison().isEqualTo(client.attr);
    }

    @Test
    void aQueuePairInRtrAnswersButTakesNoSends() throws Exception {
        client.toRts(server);
        server.toRtr(client);
        assertThat(server.send(0, 8)).isFalse();
        server.receive(0, 8);
        client.send(0, 8);
        rig.run();
        assertThat(client.statuses()).containsExactly(Status.SUCCESS);
        assertThat(server.events).containsExactly(IbEvent.COMM_EST);
    }

    @Test
    void errFlushesWhatIsPostedBeforeAndAfterAndIsNoFault() throws Exception {
        rig.connect();
        client.send(0, 8);
        client.receive(0, 8);
        client.modify(IbQpState.ERR, 0);
        assertThat(client.completions).hasSize(2);

        client.send(0, 8);
        rig.run();
        client.receive(0, 8);
        rig.run();
        assertThat(client.statuses()).hasSize(4).containsOnly(Status.WR_FLUSH_ERR);
        assertThat(rig.faults).isEmpty();
    }

    @Test
    void resetDropsEveryRequestAndTheQueuePairCanBeUsedAgain() throws Exception {
        rig.connect();
        client.send(0, 8);
        client.receive(0, 8);
        rig.simulation.runFor(Duration.ofMillis(5));
        client.modify(IbQpState.RESET, 0);
        server.modify(IbQpState.RESET, 0);
        assertThat(client.receives.size()).isZero();

        rig.connect();
        server.receive(0, 8);
        client.send(0, 8);
        rig.run();
        assertThat(client.completions)
                .singleElement()
                .extracting(Endpoint.Done::wrId)
                .isEqualTo(2L);
        assertThat(server.statuses()).containsExactly(Status.SUCCESS);
    }

    @Test
    void sqdFinishesWhatHasBegunAndHoldsTheRest() throws Exception {
        rig.connect();
        server.receive(0, 8);
        server.receive(0, 8);
        client.send(0, 8);
        client.attr.enSqdAsyncNotify = true;
        client.modify(IbQpState.SQD, IbQpAttr.EN_SQD_ASYNC_NOTIFY);
        client.send(0, 8);
        assertThat(client.events).isEmpty();
        rig.run();
        assertThat(client.events).containsExactly(IbEvent.SQ_DRAINED);
        assertThat(client.completions).hasSize(1);

        client.modify(IbQpState.RTS, 0);
        rig.run();
        assertThat(client.completions).hasSize(2);
    }

    @Test
    void anIdleQueuePairOutlivesItsPeer() throws Exception {
        rig.connect();
        server.receive(0, 8);
        client.send(0, 8);
        rig.run();
        server.qp.destroy();
        rig.simulation.runFor(Duration.ofHours(1));
        assertThat(client.qp.state()).isEqualTo(IbQpState.RTS);
    }

    @Test
    void anOverrunFailsTheQueuesQueuePairs() throws Exception {
        rig.connect();
        server.cqCapacity = 0;
        server.receive(0, 8);
        client.send(0, 8);
        rig.run();
        assertThat(server.events).containsExactly(IbEvent.CQ_ERR, IbEvent.QP_FATAL);
        assertThat(server.qp.state()).isEqualTo(IbQpState.ERR);
    }

    @Test
    void aSharedReceiveQueueRaisesItsLimitOnceAndKeepsItsReceivesWhenAQueuePairFails() throws Exception {
        Endpoint.Receives shared = new Endpoint.Receives();
        List<IbEvent> events = new ArrayList<>();
        IbSrq srq = server.program.pd.createSrq(shared, 1, events::add);
        server = new Endpoint(server.program, IbQpType.RC, srq);
        client.toRts(server);
        server.toRts(client);
        srq.setLimit(3);
        for (int count = 0; count < 3; count++) {
            shared.post(0, 8, server.program.mr.lkey());
        }
        client.send(0, 8);
        client.send(0, 8);
        rig.run();
        server.modify(IbQpState.ERR, 0);

        assertThat(events).containsExactly(IbEvent.SRQ_LIMIT_REACHED);
        assertThat(server.events).containsExactly(IbEvent.QP_LAST_WQE_REACHED);
        assertThat(shared.size()).isOne();
        assertThatThrownBy(srq::destroy).hasFieldOrPropertyWithValue("errno", IbException.EBUSY);
    }
}
