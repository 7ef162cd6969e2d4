/* Correct programs, for --fault to disturb. They print what they see. */
#include "pair.h"
#include <time.h>

static void round_trips(struct end *end) {
    end->timeout = 14;
    connect_end(end);
    for (int round = 0; round < 100; round++)
        round_trip(end, round);
}

static void time_a_write(struct end *end) {
    connect_end(end);
    round_trip(end, 0);
    struct timespec start, finish;
    clock_gettime(CLOCK_MONOTONIC, &start);
    complete(end, request_of(end, IBV_WR_RDMA_WRITE, 64), IBV_WC_SUCCESS);
    clock_gettime(CLOCK_MONOTONIC, &finish);
    printf("%ld\n", ((finish.tv_sec - start.tv_sec) * 1000000000 + finish.tv_nsec - start.tv_nsec) / 1000000);
}

static void five_writes(struct end *end) {
    connect_end(end);
    for (int posted = 0; posted < 5; posted++)
        post(end, request_of(end, IBV_WR_RDMA_WRITE, 64));
    for (int polled = 0; polled < 5; polled++)
        printf("%d ", next_status(end));
}

static void three_registrations(struct end *end) {
    connect_end(end);
    round_trip(end, 0);
    for (int count = 0; count < 3; count++) {
        struct ibv_mr *mr = ibv_reg_mr(end->pd, end->buffer, BYTES, 0);
        printf("%d ", mr ? ibv_dereg_mr(mr) : errno);
    }
}

static void lose_everything(struct end *end) {
    end->timeout = 10;
    connect_end(end);
    complete(end, request_of(end, IBV_WR_RDMA_WRITE, 64), IBV_WC_RETRY_EXC_ERR);
}

static enum ibv_port_state port_state(struct end *end) {
    struct ibv_port_attr port;
    CHECK(!ibv_query_port(end->context, 1, &port));
    return port.state;
}

static enum ibv_event_type next_port_event(struct end *end) {
    struct ibv_async_event event;
    CHECK(!ibv_get_async_event(end->context, &event) && event.element.port_num == 1);
    ibv_ack_async_event(&event);
    return event.event_type;
}

/* A Write that is posted while the port is down completes once it is up again. The port goes down again and again. */
static void outlast_an_outage(struct end *end) {
    end->timeout = 16;
    connect_end(end);
    while (next_port_event(end) != IBV_EVENT_PORT_ERR || port_state(end) != IBV_PORT_DOWN) {
    }
    round_trip(end, 0);
    while (next_port_event(end) != IBV_EVENT_PORT_ACTIVE || port_state(end) != IBV_PORT_ACTIVE) {
    }
}

/* Datagrams are never sent again, so those that arrive show exactly which packets were lost. */
static void datagrams_to_self(struct end *end) {
    enum { DATAGRAMS = 60, GRH_BYTES = 40, QKEY = 1 };
    CHECK((end->mr = ibv_reg_mr(end->pd, end->buffer, BYTES, IBV_ACCESS_LOCAL_WRITE)));
    struct ibv_qp_init_attr init = {
        .send_cq = end->cq, .recv_cq = end->cq, .qp_type = IBV_QPT_UD,
        .cap = {.max_send_wr = 2 * DATAGRAMS, .max_recv_wr = DATAGRAMS, .max_send_sge = 1, .max_recv_sge = 1}};
    CHECK((end->qp = ibv_create_qp(end->pd, &init)));
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = QKEY};
    CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN));
    struct ibv_ah_attr path = {.is_global = 1, .port_num = 1, .grh.hop_limit = 1};
    CHECK(!ibv_query_gid(end->context, 1, 0, &path.grh.dgid));
    struct request send = request_of(end, IBV_WR_SEND_WITH_IMM, 8);
    CHECK((send.wr.wr.ud.ah = ibv_create_ah(end->pd, &path)));
    send.wr.wr.ud.remote_qpn = end->qp->qp_num;
    send.wr.wr.ud.remote_qkey = QKEY;
    send.wr.send_flags = 0;
    for (send.wr.imm_data = 0; send.wr.imm_data < DATAGRAMS; send.wr.imm_data++) {
        post_receive(end, GRH_BYTES + 8);
        post(end, send);
    }
    for (int arrived = 0; arrived < DATAGRAMS / 3;) {
        struct ibv_wc wc;
        if (ibv_poll_cq(end->cq, 1, &wc) == 0)
            usleep(100);
        else
            arrived += printf("%u ", wc.imm_data) > 0;
    }
    CHECK(!ibv_destroy_ah(send.wr.wr.ud.ah));
}

static void do_nothing(struct end *end) {
    (void)end;
}

static const struct scenario scenarios[] = {
    {"round-trips", round_trips, connect_end},
    {"time-a-write", time_a_write, connect_end},
    {"five-writes", five_writes, connect_end},
    {"three-registrations", three_registrations, connect_end},
    {"lose-everything", lose_everything, connect_end},
    {"outage", outlast_an_outage, connect_end},
    {"datagrams", datagrams_to_self, do_nothing},
};

int main(int argc, char **argv) {
    CHECK(argc == 2);
    play(argv[1], scenarios, COUNT(scenarios));
}
