/* Uses the corners of the verbs that Debian's programs leave out. The argument names a case, and a failed check exits with 1. */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "Line %d: not %s, with errno %d\n", __LINE__, #condition, errno), exit(1)))

enum { RIGHTS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE, PAGE = 4096, MANY = 1000 };

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_mr *mr;
static char buffer[64];

static void open_device(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    CHECK(devices && devices[0] && (context = ibv_open_device(devices[0])));
    CHECK((pd = ibv_alloc_pd(context)) && (mr = ibv_reg_mr(pd, buffer, sizeof buffer, RIGHTS)));
}

static struct ibv_cq *new_cq(int entries, struct ibv_comp_channel *channel)
{
    struct ibv_cq *cq = ibv_create_cq(context, entries, NULL, channel, 0);
    CHECK(cq);
    return cq;
}

static struct ibv_qp *new_qp(struct ibv_cq *sends, struct ibv_cq *receives, struct ibv_srq *srq)
{
    struct ibv_qp_init_attr init = {
        .send_cq = sends, .recv_cq = receives, .srq = srq, .cap = {16, 16, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    struct ibv_qp *qp = ibv_create_qp(pd, &init);
    CHECK(qp);
    return qp;
}

static void connect_to(struct ibv_qp *qp, uint32_t peer, uint8_t timeout)
{
    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = RIGHTS, .path_mtu = IBV_MTU_1024, .dest_qp_num = peer,
        .ah_attr = {.is_global = 1, .port_num = 1}, .timeout = timeout, .retry_cnt = 7, .rnr_retry = 7, .min_rnr_timer = 12};
    CHECK(!ibv_query_gid(context, 1, 0, &attr.ah_attr.grh.dgid));
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                                        IBV_QP_MAX_QP_RD_ATOMIC));
}

/* It is connected to itself, and never times out. */
static struct ibv_qp *looped_qp(struct ibv_cq *sends, struct ibv_cq *receives, struct ibv_srq *srq)
{
    struct ibv_qp *qp = new_qp(sends, receives, srq);
    connect_to(qp, qp->qp_num, 0);
    return qp;
}

static int post(struct ibv_qp *qp, enum ibv_wr_opcode opcode, int flags, uint32_t lkey, uint32_t rkey)
{
    struct ibv_sge from = {(uintptr_t)buffer, 8, lkey};
    struct ibv_send_wr *bad, request = {
        .sg_list = &from, .num_sge = 1, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED | flags,
        .wr.rdma = {(uintptr_t)buffer + 8, rkey}};
    return ibv_post_send(qp, &request, &bad);
}

static void post_receive(struct ibv_qp *qp, uint64_t id)
{
    struct ibv_sge to = {(uintptr_t)buffer + 8, 8, mr->lkey};
    struct ibv_recv_wr *bad, receive = {.wr_id = id, .sg_list = &to, .num_sge = 1};
    CHECK(!(qp->srq ? ibv_post_srq_recv(qp->srq, &receive, &bad) : ibv_post_recv(qp, &receive, &bad)));
}

static struct ibv_wc next_completion(struct ibv_cq *cq)
{
    struct ibv_wc completion;
    while (ibv_poll_cq(cq, 1, &completion) == 0)
        sched_yield();
    return completion;
}

static void send_one(struct ibv_qp *qp, int flags)
{
    CHECK(!post(qp, IBV_WR_SEND, flags, mr->lkey, 0) && next_completion(qp->send_cq).status == IBV_WC_SUCCESS);
}

static int is_readable(int fd)
{
    struct ibv_port_attr port;
    /* The device has finished what it was doing once it answers a command. */
    CHECK(!ibv_query_port(context, 1, &port));
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0);
}

static void expect_event(struct ibv_cq *cq)
{
    struct ibv_cq *named;
    void *unused;
    CHECK(!ibv_get_cq_event(cq->channel, &named, &unused) && named == cq);
    ibv_ack_cq_events(cq, 1);
}

static struct ibv_async_event next_async_event(void)
{
    struct ibv_async_event event;
    CHECK(!ibv_get_async_event(context, &event));
    ibv_ack_async_event(&event);
    return event;
}

static void protections(void)
{
    char *pages = mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(!mprotect(pages + PAGE, PAGE, PROT_READ) && !munmap(pages + 2 * PAGE, PAGE));
    CHECK(!ibv_reg_mr(pd, pages, 4 * PAGE, 0) && errno == EFAULT);
    CHECK(!ibv_reg_mr(pd, pages, PAGE + 1, RIGHTS) && errno == EFAULT);
    CHECK(ibv_reg_mr(pd, pages, PAGE, RIGHTS) && ibv_reg_mr(pd, pages, 2 * PAGE, IBV_ACCESS_REMOTE_READ));
}

static void refusals(void)
{
    struct ibv_cq *cq = new_cq(4, NULL);
    struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_UD};
    struct ibv_qp *datagrams = ibv_create_qp(pd, &init);
    CHECK(datagrams && ibv_attach_mcast(datagrams, &(union ibv_gid){.raw = {0xff, 0x0e}}, 0) == EOPNOTSUPP);
    init.qp_type = IBV_QPT_XRC_SEND;
    CHECK(!ibv_create_qp(pd, &init) && errno == EOPNOTSUPP);
    CHECK(ibv_destroy_cq(cq) == EBUSY && ibv_dealloc_pd(pd) == EBUSY);

    /* A post that fails is not sent later. */
    struct ibv_qp *early = new_qp(cq, cq, NULL);
    CHECK(post(early, IBV_WR_RDMA_WRITE, 0, 0, 0) == EINVAL);
    connect_to(early, early->qp_num, 0);
    CHECK(!post(early, IBV_WR_RDMA_WRITE, 0, mr->lkey, mr->rkey) && next_completion(cq).status == IBV_WC_SUCCESS);
}

static void solicited_events(void)
{
    struct ibv_comp_channel *channel = ibv_create_comp_channel(context);
    struct ibv_qp *qp = looped_qp(new_cq(4, NULL), new_cq(4, channel), NULL);
    for (int id = 0; id < 3; id++)
        post_receive(qp, id);
    CHECK(!ibv_req_notify_cq(qp->recv_cq, 1));
    send_one(qp, 0);
    CHECK(!is_readable(channel->fd));
    send_one(qp, IBV_SEND_SOLICITED);
    expect_event(qp->recv_cq);
    send_one(qp, IBV_SEND_SOLICITED);
    CHECK(!is_readable(channel->fd));
}

/* There are more events than a socket holds. ibv_destroy_cq would wait for ever if we counted the unread ones. */
static void unread_events(void)
{
    struct ibv_comp_channel *channel = ibv_create_comp_channel(context);
    struct ibv_cq *kept = new_cq(MANY, channel), *destroyed = new_cq(MANY, channel);
    struct ibv_qp *qp = looped_qp(destroyed, kept, NULL);
    for (int id = 0; id < MANY; id++) {
        CHECK(!ibv_req_notify_cq(kept, 0) && !ibv_req_notify_cq(destroyed, 0));
        post_receive(qp, id);
        send_one(qp, 0);
    }
    expect_event(kept);
    expect_event(destroyed);
    CHECK(!ibv_destroy_qp(qp) && !ibv_destroy_cq(destroyed));
    for (int id = 1; id < MANY; id++)
        expect_event(kept);
    CHECK(!is_readable(channel->fd) && !ibv_destroy_cq(kept) && !ibv_destroy_comp_channel(channel));
}

static void resizing(void)
{
    struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {.max_wr = 3, .max_sge = 1}});
    struct ibv_qp *qp = looped_qp(new_cq(4, NULL), new_cq(3, NULL), srq);
    for (int id = 0; id < 3; id++)
        post_receive(qp, id);
    send_one(qp, 0);
    CHECK(ibv_modify_srq(srq, &(struct ibv_srq_attr){.max_wr = 1}, IBV_SRQ_MAX_WR) == EINVAL);
    CHECK(!ibv_modify_srq(srq, &(struct ibv_srq_attr){.max_wr = 10, .srq_limit = 2}, IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT));
    CHECK(!ibv_resize_cq(qp->recv_cq, 10));
    for (int id = 3; id < 10; id++)
        post_receive(qp, id);
    for (int id = 1; id < 10; id++) {
        CHECK(is_readable(context->async_fd) == (id == 9));
        send_one(qp, 0);
    }
    struct ibv_async_event event = next_async_event();
    CHECK(event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED && event.element.srq == srq);
    CHECK(ibv_resize_cq(qp->recv_cq, 9) == EINVAL);
    for (uint64_t id = 0; id < 10; id++)
        CHECK(next_completion(qp->recv_cq).wr_id == id);
    CHECK(!ibv_destroy_qp(qp) && !ibv_destroy_srq(srq));
}

static void overrun(void)
{
    struct ibv_qp *qp = looped_qp(new_cq(1, NULL), new_cq(1, NULL), NULL);
    for (int count = 0; count <= qp->send_cq->cqe; count++)
        CHECK(!post(qp, IBV_WR_RDMA_WRITE, 0, mr->lkey, mr->rkey));
    struct ibv_async_event event = next_async_event();
    CHECK(event.event_type == IBV_EVENT_CQ_ERR && event.element.cq == qp->send_cq);
}

/* Starts a process with a context of its own, and a queue pair that is connected to the one given. */
static pid_t start_peer(struct ibv_qp *ours, uint8_t timeout, uint32_t *key)
{
    int ends[2];
    uint32_t told[2];
    CHECK(!pipe(ends));
    pid_t child = fork();
    if (child == 0) {
        open_device();
        struct ibv_qp *qp = new_qp(new_cq(4, ibv_create_comp_channel(context)), new_cq(4, NULL), NULL);
        connect_to(qp, ours->qp_num, 0);
        CHECK(write(ends[1], (uint32_t[]){qp->qp_num, mr->rkey}, sizeof told) == sizeof told);
        pause();
    }
    CHECK(!close(ends[1]) && read(ends[0], told, sizeof told) == sizeof told);
    connect_to(ours, told[0], timeout);
    *key = told[1];
    return child;
}

static void another_process(void)
{
    uint32_t key;
    struct ibv_cq *cq = new_cq(4, NULL);
    struct ibv_qp *qp = new_qp(cq, cq, NULL);
    pid_t peer = start_peer(qp, 0, &key);
    CHECK(!post(looped_qp(cq, cq, NULL), IBV_WR_RDMA_WRITE, 0, key, mr->rkey));
    CHECK(next_completion(cq).status == IBV_WC_LOC_PROT_ERR);
    struct ibv_qp *requester = new_qp(cq, cq, NULL), *responder = new_qp(cq, cq, NULL);
    connect_to(requester, responder->qp_num, 0);
    connect_to(responder, requester->qp_num, 0);
    CHECK(!post(requester, IBV_WR_RDMA_WRITE, 0, mr->lkey, key));
    CHECK(next_completion(cq).status == IBV_WC_REM_ACCESS_ERR);
    CHECK(!post(qp, IBV_WR_RDMA_WRITE, 0, mr->lkey, key) && next_completion(cq).status == IBV_WC_SUCCESS);
    CHECK(!kill(peer, SIGKILL));
}

/* Returns how many it could make. */
static int take_all_pds(void)
{
    int count = 0;
    while (ibv_alloc_pd(context))
        count++;
    CHECK(errno == ENOMEM);
    return count;
}

static void killed_process(void)
{
    uint32_t key;
    struct ibv_device_attr limits;
    struct ibv_cq *cq = new_cq(4, NULL);
    struct ibv_qp *qp = new_qp(cq, cq, NULL);
    pid_t peer = start_peer(qp, 10, &key);
    CHECK(!ibv_query_device(context, &limits) && take_all_pds() == limits.max_pd - 2);
    CHECK(!kill(peer, SIGKILL) && waitpid(peer, NULL, 0) == peer);
    while (take_all_pds() == 0)
        sched_yield();
    CHECK(!post(qp, IBV_WR_RDMA_WRITE, 0, mr->lkey, key) && next_completion(cq).status == IBV_WC_RETRY_EXC_ERR);
}

/* Overwrites a context's rings at random while it posts. */
static void scribbled_rings(void)
{
    enum { FIRST_RING = 1 << 16, RING_BYTES = 1 << 16, RINGS = 4 };
    unsigned seed = 1;
    for (int round = 0; round < 50; round++) {
        struct ibv_qp *qp = looped_qp(new_cq(4, NULL), new_cq(4, NULL), NULL);
        uint32_t *rings = mmap(NULL, RINGS * RING_BYTES, PROT_WRITE, MAP_SHARED, context->cmd_fd, FIRST_RING);
        CHECK(rings != MAP_FAILED && ftruncate(context->cmd_fd, 0) < 0);
        /* The first two words give the ring's shape, which only the provider reads. */
        for (int ring = 0; ring < RINGS; ring++)
            for (int word = 2; word < 1024; word++)
                rings[ring * RING_BYTES / 4 + word] = rand_r(&seed) % (round % 2 ? 3 : RAND_MAX);
        uint32_t doorbell[8] = {IB_USER_VERBS_CMD_POST_SEND, 8 | 1 << 16, 0, 0, qp->handle};
        CHECK(write(context->cmd_fd, doorbell, sizeof doorbell) == sizeof doorbell);
        struct ibv_qp_attr attr;
        CHECK(!ibv_query_qp(qp, &attr, IBV_QP_STATE, &(struct ibv_qp_init_attr){0}));
        CHECK(round % 2 || attr.qp_state == IBV_QPS_ERR);
        struct ibv_cq *sends = qp->send_cq, *receives = qp->recv_cq;
        CHECK(!ibv_destroy_qp(qp) && !ibv_destroy_cq(sends) && !ibv_destroy_cq(receives));
    }
}

/* Another process must not notice. */
static void scribbling(void)
{
    int status;
    struct ibv_qp *qp = looped_qp(new_cq(4, NULL), new_cq(4, NULL), NULL);
    if (fork() == 0) {
        open_device();
        scribbled_rings();
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    post_receive(qp, 0);
    send_one(qp, 0);
}

int main(int argc, char **argv)
{
#define CASE(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(protections), CASE(refusals), CASE(solicited_events), CASE(unread_events), CASE(resizing),
                 CASE(overrun), CASE(another_process), CASE(killed_process), CASE(scribbling)};
    for (size_t index = 0; argc == 2 && index < sizeof cases / sizeof cases[0]; index++)
        if (strcmp(argv[1], cases[index].name) == 0) {
            open_device();
            cases[index].run();
            return 0;
        }
    return 2;
}
