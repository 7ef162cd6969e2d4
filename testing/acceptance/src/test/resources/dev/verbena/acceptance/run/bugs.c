/* Classic bugs of RDMA programs. Each scenario succeeds if it gets the status that an adapter gives. */
#include "pair.h"

static void deregister_early(struct end *end) {
    connect_and_greet(end);
    deregister(end);
    barrier(end);
}

static void write_when_told(struct end *end) {
    connect_and_greet(end);
    barrier(end);
    complete(end, request_of(end, IBV_WR_RDMA_WRITE, 64), IBV_WC_REM_ACCESS_ERR);
}

static void send_with_stale_lkey(struct end *end) {
    connect_and_greet(end);
    struct request send = request_of(end, IBV_WR_SEND, 64);
    deregister(end);
    complete(end, send, IBV_WC_LOC_PROT_ERR);
}

static void write_past_remote_region(struct end *end) {
    connect_and_greet(end);
    struct request write = request_of(end, IBV_WR_RDMA_WRITE, 64);
    write.wr.wr.rdma.remote_addr += BYTES - 16;
    complete(end, write, IBV_WC_REM_ACCESS_ERR);
}

static void send_past_local_region(struct end *end) {
    connect_and_greet(end);
    complete(end, request_of(end, IBV_WR_SEND, BYTES + 1), IBV_WC_LOC_PROT_ERR);
}

static void send_with_no_rnr_retry(struct end *end) {
    end->rnr_retry = 0;
    connect_and_greet(end);
    complete(end, request_of(end, IBV_WR_SEND, 64), IBV_WC_RNR_RETRY_EXC_ERR);
}

static void send_too_much(struct end *end) {
    connect_and_greet(end);
    barrier(end);
    complete(end, request_of(end, IBV_WR_SEND, 100), IBV_WC_REM_INV_REQ_ERR);
}

static void receive_too_little(struct end *end) {
    connect_and_greet(end);
    post_receive(end, 64);
    barrier(end);
    expect(end, IBV_WC_LOC_LEN_ERR);
}

static void register_without_remote_write(struct end *end) {
    end->access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ;
    connect_and_greet(end);
    barrier(end);
}

static void connect_without_remote_write(struct end *end) {
    end->qp_access = IBV_ACCESS_REMOTE_READ;
    connect_and_greet(end);
}

/* Adapters differ in the status that they give for this. */
static void write_and_fail(struct end *end) {
    connect_and_greet(end);
    post(end, request_of(end, IBV_WR_RDMA_WRITE, 64));
    CHECK(next_status(end) != IBV_WC_SUCCESS);
}

static void read_without_local_write(struct end *end) {
    connect_and_greet(end);
    deregister(end);
    CHECK((end->mr = ibv_reg_mr(end->pd, end->buffer, BYTES, 0)));
    complete(end, request_of(end, IBV_WR_RDMA_READ, 64), IBV_WC_LOC_PROT_ERR);
}

static void send_from_unmapped_memory(struct end *end) {
    connect_and_greet(end);
    CHECK(!munmap(end->buffer, BYTES));
    complete(end, request_of(end, IBV_WR_RDMA_WRITE, 64), IBV_WC_LOC_PROT_ERR);
}

static void write_with_short_timeout(struct end *end) {
    end->timeout = 10;
    connect_end(end);
    complete(end, request_of(end, IBV_WR_RDMA_WRITE, 64), IBV_WC_RETRY_EXC_ERR);
}

static void stay_in_init(struct end *end) {
    introduce(end);
    barrier(end);
}

static void write_with_wrong_psn(struct end *end) {
    end->sq_psn = 0x1234;
    write_with_short_timeout(end);
}

static void connect_to_wrong_number(struct end *end) {
    introduce(end);
    end->peer.qp_num ^= 0x40;
    move_to_rts(end);
    barrier(end);
}

static void forget_an_attribute(struct end *end) {
    connect_and_greet(end);
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_RESET, .port_num = 1};
    CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE));
    attr.qp_state = IBV_QPS_INIT;
    CHECK(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) == EINVAL);
}

/* Waits, with the Send unanswered, until its standard input ends. */
static void send_and_wait(struct end *end) {
    connect_and_greet(end);
    post(end, request_of(end, IBV_WR_SEND, 64));
    CHECK(getchar() == EOF);
}

/* These are no bugs: libraries make such calls to learn what the device can do. */
static void probe(struct end *end) {
    static const char read_only[] = "text";
    connect_and_greet(end);
    struct ibv_qp_init_attr init = {
        .send_cq = end->cq, .recv_cq = end->cq, .qp_type = IBV_QPT_RC, .cap.max_inline_data = 1 << 20};
    CHECK(!ibv_create_qp(end->pd, &init));
    CHECK(!ibv_reg_mr(end->pd, end->buffer, BYTES, IBV_ACCESS_ON_DEMAND));
    CHECK(!ibv_reg_mr(end->pd, (void *)read_only, sizeof read_only, IBV_ACCESS_LOCAL_WRITE));
}

static void fail_under_an_odd_name(struct end *end) {
    CHECK(!prctl(PR_SET_NAME, "a\033[2J\n\"\x9b"));
    send_past_local_region(end);
}

/* Far more faults than are printed, each on a queue pair of its own. */
static void fail_again_and_again(struct end *end) {
    connect_and_greet(end);
    for (int round = 0; round < 50; round++) {
        CHECK(!ibv_destroy_qp(end->qp));
        create_qp(end);
        move_to_rts(end);
        complete(end, request_of(end, IBV_WR_SEND, BYTES + 1), IBV_WC_LOC_PROT_ERR);
    }
}

/* The bugs from here on make no request fail, so only strict mode finds them. */

static void change_buffer_in_flight(struct end *end) {
    connect_and_greet(end);
    post(end, request_of(end, IBV_WR_SEND, 64));
    end->buffer[63]++;
    barrier(end);
    expect(end, IBV_WC_SUCCESS);
}

static void receive_late(struct end *end) {
    connect_and_greet(end);
    barrier(end);
    post_receive(end, 64);
    expect(end, IBV_WC_SUCCESS);
}

static void unmap_before_deregistering(struct end *end) {
    connect_and_greet(end);
    CHECK(!munmap(end->buffer, BYTES));
}

static void deregister_under_a_receive(struct end *end) {
    connect_and_greet(end);
    post_receive(end, 64);
    deregister(end);
}

static void deregister_under_a_write(struct end *end) {
    connect_and_greet(end);
    struct request write = request_of(end, IBV_WR_RDMA_WRITE, 64);
    write.wr.send_flags = 0;
    end->buffer[63] = 1;
    post(end, write);
    barrier(end);
    deregister(end);
}

static void await_write(struct end *end) {
    connect_and_greet(end);
    while (!((volatile char *)end->buffer)[63])
        usleep(100);
    barrier(end);
}

static void never_signal(struct end *end) {
    connect_and_greet(end);
    struct request write = request_of(end, IBV_WR_RDMA_WRITE, 64);
    write.wr.send_flags = 0;
    for (int posted = 0; posted < end->depth; posted++)
        post(end, write);
}

static const struct scenario scenarios[] = {
    {"stale-rkey", write_when_told, deregister_early},
    {"stale-lkey", send_with_stale_lkey, connect_and_greet},
    {"past-remote-region", write_past_remote_region, connect_and_greet},
    {"past-local-region", send_past_local_region, connect_and_greet},
    {"no-receive", send_with_no_rnr_retry, connect_and_greet},
    {"short-receive", send_too_much, receive_too_little},
    {"region-lacks-remote-write", write_when_told, register_without_remote_write},
    {"queue-pair-lacks-remote-write", write_and_fail, connect_without_remote_write},
    {"region-lacks-local-write", read_without_local_write, connect_and_greet},
    {"unmapped-and-used", send_from_unmapped_memory, connect_and_greet},
    {"peer-in-init", write_with_short_timeout, stay_in_init},
    {"wrong-psn", write_with_wrong_psn, connect_end},
    {"wrong-qp-number", write_with_short_timeout, connect_to_wrong_number},
    {"no-receive-for-long", send_and_wait, connect_and_greet},
    {"probes", probe, connect_and_greet},
    {"bad-mask", forget_an_attribute, connect_and_greet},
    {"odd-name", fail_under_an_odd_name, connect_and_greet},
    {"many-faults", fail_again_and_again, connect_and_greet},
    {"changed-in-flight", change_buffer_in_flight, receive_late},
    {"unmapped", unmap_before_deregistering, connect_and_greet},
    {"deregistered-under-receive", deregister_under_a_receive, connect_and_greet},
    {"deregistered-under-write", deregister_under_a_write, await_write},
    {"never-signalled", never_signal, connect_and_greet},
};

int main(int argc, char **argv) {
    CHECK(argc == 2);
    play(argv[1], scenarios, COUNT(scenarios));
}
