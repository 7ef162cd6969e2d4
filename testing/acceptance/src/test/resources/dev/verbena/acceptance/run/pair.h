/* Two processes, each with one end of a reliable connection, and a socket to keep them in step. */
#define _GNU_SOURCE
#include <errno.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("%s:%d: %s is false, errno %d\n", __func__, __LINE__, #condition, errno), exit(70)))
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    BYTES = 4096,
    WR_ID = 17,
    ALL_ACCESS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC,
};

struct address {
    union ibv_gid gid;
    uint64_t addr;
    uint32_t qp_num, lkey, rkey;
    pid_t pid;
};

struct end {
    int socket;
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_cq *cq;
    struct ibv_qp *qp;
    struct ibv_mr *mr;
    char *buffer;
    struct address peer;
    /* What connect_end uses. */
    int access, qp_access, rnr_retry, timeout, sq_psn, depth;
};

struct scenario {
    const char *name;
    void (*client)(struct end *), (*server)(struct end *);
};

static inline void exchange(struct end *end, const void *ours, void *theirs, size_t bytes) {
    CHECK(write(end->socket, ours, bytes) == (ssize_t)bytes);
    CHECK(recv(end->socket, theirs, bytes, MSG_WAITALL) == (ssize_t)bytes);
}

static inline void barrier(struct end *end) {
    char byte = 0;
    exchange(end, &byte, &byte, 1);
}

static inline void open_end(struct end *end, int socket) {
    *end = (struct end){.socket = socket, .access = ALL_ACCESS, .qp_access = ALL_ACCESS, .rnr_retry = 7, .timeout = 18};
    struct ibv_device **devices = ibv_get_device_list(NULL);
    CHECK(devices && devices[0] && (end->context = ibv_open_device(devices[0])));
    ibv_free_device_list(devices);
    CHECK((end->pd = ibv_alloc_pd(end->context)));
    CHECK((end->cq = ibv_create_cq(end->context, 64, NULL, NULL, 0)));
    end->buffer = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(end->buffer != MAP_FAILED);
}

static inline void create_qp(struct end *end) {
    struct ibv_qp_init_attr init = {
        .send_cq = end->cq, .recv_cq = end->cq, .qp_type = IBV_QPT_RC,
        .cap = {.max_send_wr = 15, .max_recv_wr = 15, .max_send_sge = 1, .max_recv_sge = 1}};
    CHECK((end->qp = ibv_create_qp(end->pd, &init)));
    end->depth = (int)init.cap.max_send_wr;
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = (unsigned)end->qp_access};
    CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
}

/* Registers the buffer, creates the queue pair, and swaps addresses with the peer. */
static inline void introduce(struct end *end) {
    CHECK((end->mr = ibv_reg_mr(end->pd, end->buffer, BYTES, end->access)));
    create_qp(end);
    struct address ours = {
        .addr = (uintptr_t)end->buffer, .qp_num = end->qp->qp_num,
        .lkey = end->mr->lkey, .rkey = end->mr->rkey, .pid = getpid()};
    CHECK(!ibv_query_gid(end->context, 1, 0, &ours.gid));
    exchange(end, &ours, &end->peer, sizeof ours);
}

static inline void move_to_rts(struct end *end) {
    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_RTR, .path_mtu = IBV_MTU_1024, .dest_qp_num = end->peer.qp_num,
        .max_dest_rd_atomic = 1, .min_rnr_timer = 12, .max_rd_atomic = 1, .retry_cnt = 7,
        .timeout = (uint8_t)end->timeout, .rnr_retry = (uint8_t)end->rnr_retry, .sq_psn = (uint32_t)end->sq_psn,
        .ah_attr = {.is_global = 1, .port_num = 1, .grh = {.dgid = end->peer.gid, .hop_limit = 1}}};
    CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                             IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                             IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

static inline void connect_end(struct end *end) {
    introduce(end);
    move_to_rts(end);
    barrier(end);
}

static inline void deregister(struct end *end) {
    CHECK(!ibv_dereg_mr(end->mr));
    end->mr = NULL;
}

static inline void close_end(struct end *end) {
    CHECK(!end->qp || !ibv_destroy_qp(end->qp));
    CHECK(!end->mr || !ibv_dereg_mr(end->mr));
    CHECK(!ibv_destroy_cq(end->cq) && !ibv_dealloc_pd(end->pd) && !ibv_close_device(end->context));
}

/* A request of one entry. */
struct request {
    struct ibv_send_wr wr;
    struct ibv_sge sge;
};

/* A signalled request for the start of both buffers. */
static inline struct request request_of(struct end *end, enum ibv_wr_opcode opcode, uint32_t length) {
    return (struct request){
        .wr = {.wr_id = WR_ID, .opcode = opcode, .num_sge = 1, .send_flags = IBV_SEND_SIGNALED,
               .wr.rdma = {.remote_addr = end->peer.addr, .rkey = end->peer.rkey}},
        .sge = {.addr = (uintptr_t)end->buffer, .length = length, .lkey = end->mr->lkey}};
}

static inline void post(struct end *end, struct request request) {
    struct ibv_send_wr *bad;
    request.wr.sg_list = &request.sge;
    CHECK(!ibv_post_send(end->qp, &request.wr, &bad));
}

static inline void post_receive(struct end *end, uint32_t length) {
    struct ibv_sge sge = {.addr = (uintptr_t)end->buffer, .length = length, .lkey = end->mr->lkey};
    struct ibv_recv_wr wr = {.wr_id = WR_ID + 1, .sg_list = &sge, .num_sge = 1}, *bad;
    CHECK(!ibv_post_recv(end->qp, &wr, &bad));
}

/* It sleeps between polls, to leave the cores to others. The test's deadline ends a wait that has no end. */
static inline enum ibv_wc_status next_status(struct end *end) {
    struct ibv_wc wc;
    int count;
    while ((count = ibv_poll_cq(end->cq, 1, &wc)) == 0)
        usleep(100);
    CHECK(count == 1);
    return wc.status;
}

static inline void expect(struct end *end, enum ibv_wc_status expected) {
    enum ibv_wc_status status = next_status(end);
    if (status != expected) {
        printf("The status is %d, not %d\n", status, expected);
        exit(70);
    }
}

static inline void complete(struct end *end, struct request request, enum ibv_wc_status expected) {
    post(end, request);
    expect(end, expected);
}

/* Writes a pattern to the peer, reads it back and compares. */
static inline void round_trip(struct end *end, int round) {
    char pattern[BYTES];
    for (int at = 0; at < BYTES; at++)
        pattern[at] = (char)(at / 7 + round);
    memcpy(end->buffer, pattern, BYTES);
    complete(end, request_of(end, IBV_WR_RDMA_WRITE, BYTES), IBV_WC_SUCCESS);
    memset(end->buffer, 0, BYTES);
    complete(end, request_of(end, IBV_WR_RDMA_READ, BYTES), IBV_WC_SUCCESS);
    CHECK(!memcmp(end->buffer, pattern, BYTES));
}

/* Connects, and shows that the connection works before anything goes wrong. Both ends call it. */
static inline void connect_and_greet(struct end *end) {
    connect_end(end);
    post_receive(end, 8);
    barrier(end);
    struct request greeting = request_of(end, IBV_WR_SEND, 8);
    greeting.sge.addr += 8;
    complete(end, greeting, IBV_WC_SUCCESS);
    expect(end, IBV_WC_SUCCESS);
    barrier(end);
}

static inline void await_success(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Forks. Each process gets its end open, under the name "client" or "server". Returns 0 in the server. */
static inline pid_t fork_pair(struct end *end) {
    int sockets[2];
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
    pid_t server = fork();
    CHECK(server >= 0 && !prctl(PR_SET_NAME, server ? "client" : "server"));
    close(sockets[!server]);
    open_end(end, sockets[!!server]);
    return server;
}

/* Plays the scenario of that name. Both processes succeed if all went as it expects. */
static inline void play(const char *name, const struct scenario *scenarios, size_t count) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    const struct scenario *chosen = scenarios;
    while (strcmp(chosen->name, name))
        CHECK(++chosen < scenarios + count);
    struct end end;
    pid_t server = fork_pair(&end);
    (server ? chosen->client : chosen->server)(&end);
    barrier(&end);
    close_end(&end);
    if (!server)
        exit(0);
    await_success(server);
}
