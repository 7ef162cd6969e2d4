/* Uses the device across dup, fork, vfork and exec. The argument names a case. Each transfer is a Write of 4096 bytes. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                 \
    do {                                                                                 \
        if (!(condition)) {                                                              \
            fprintf(stderr, "line %d: %s (errno %d)\n", __LINE__, #condition, errno);    \
            exit(1);                                                                     \
        }                                                                                \
    } while (0)

enum { BYTES = 4096 };

static struct ibv_context *context;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static struct ibv_mr *mr;
static char memory[2][BYTES];
static int yields;

/* The shim's calls come here, when the program is linked with -rdynamic. */
int sched_yield(void)
{
    yields++;
    return 0;
}

static struct ibv_context *open_device(void)
{
    int count;
    struct ibv_device **devices = ibv_get_device_list(&count);
    CHECK(devices && count == 1);
    struct ibv_context *opened = ibv_open_device(devices[0]);
    CHECK(opened);
    ibv_free_device_list(devices);
    return opened;
}

static void connect_to_self(void)
{
    context = open_device();
    struct ibv_pd *pd = ibv_alloc_pd(context);
    CHECK(pd && (cq = ibv_create_cq(context, 4, NULL, NULL, 0)));
    CHECK(mr = ibv_reg_mr(pd, memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE));
    struct ibv_qp_init_attr sizes = {.send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    CHECK(qp = ibv_create_qp(pd, &sizes));
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
                               .path_mtu = IBV_MTU_1024, .dest_qp_num = qp->qp_num, .timeout = 18, .retry_cnt = 7,
                               .ah_attr = {.is_global = 1, .port_num = 1, .grh.hop_limit = 1}};
    CHECK(!ibv_query_gid(context, 1, 0, &attr.ah_attr.grh.dgid));
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                                        IBV_QP_MAX_QP_RD_ATOMIC));
}

static void transfer(void)
{
    memset(memory[0], memory[1][0] + 1, BYTES);
    struct ibv_sge source = {(uintptr_t)memory[0], BYTES, mr->lkey};
    struct ibv_send_wr *bad, request = {.sg_list = &source, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE,
                                        .send_flags = IBV_SEND_SIGNALED, .wr.rdma = {(uintptr_t)memory[1], mr->rkey}};
    struct ibv_wc completion;
    CHECK(!ibv_post_send(qp, &request, &bad));
    while (ibv_poll_cq(cq, 1, &completion) == 0)
        usleep(100);
    CHECK(completion.status == IBV_WC_SUCCESS && memcmp(memory[0], memory[1], BYTES) == 0);
}

/* A reply that went to the wrong caller would give the other result. */
static void *query_ports(void *valid)
{
    struct ibv_port_attr port;
    for (int round = 0; round < 200; round++)
        CHECK(valid ? !ibv_query_port(context, 1, &port) && port.state == IBV_PORT_ACTIVE : ibv_query_port(context, 9, &port));
    return NULL;
}

static void await_success(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void replace_with_copy(int *fd)
{
    int copy = fcntl(*fd, F_DUPFD_CLOEXEC, 100);
    CHECK(copy >= 0 && close(*fd) == 0);
    *fd = copy;
}

static void use_copies(void)
{
    struct rdma_event_channel *channel = rdma_create_event_channel();
    struct rdma_cm_id *id;
    CHECK(channel);
    replace_with_copy(&channel->fd);
    CHECK(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) && !rdma_destroy_id(id));
    replace_with_copy(&context->cmd_fd);
    query_ports("valid");
}

static void reuse_number(void)
{
    int ends[2], number = open_device()->cmd_fd;
    char byte;
    CHECK(pipe(ends) == 0 && dup2(ends[1], number) == number);
    CHECK(write(number, "x", 1) == 1 && read(ends[0], &byte, 1) == 1 && byte == 'x');
}

static void fork_among_calls(void)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, query_ports, "valid"));
    pid_t child = fork();
    if (child == 0) {
        query_ports(NULL);
        close(context->cmd_fd);
        connect_to_self();
        transfer();
        _exit(0);
    }
    await_success(child);
    pthread_join(thread, NULL);
}

static void close_in_vfork(char *program)
{
    pid_t child = vfork();
    if (child == 0) {
        close(context->cmd_fd);
        execl(program, program, "plain", NULL);
        _exit(1);
    }
    await_success(child);
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *all = opendir("/proc/self/fd");
    while (readdir(all))
        count++;
    closedir(all);
    return count;
}

/* More times than the shim's table has entries. */
static void reopen(void)
{
    int before = count_descriptors();
    for (int round = 0; round < 1100; round++)
        CHECK(!ibv_close_device(open_device()));
    CHECK(count_descriptors() == before);
}

static void poll_often(long times)
{
    struct ibv_wc completion;
    printf("process %d polls\n", getpid());
    fflush(stdout);
    yields = 0;
    while (times-- != 0)
        ibv_poll_cq(cq, 1, &completion);
    printf("%d yields\n", yields);
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    const char *name = arguments[1];
    connect_to_self();
    if (!strcmp(name, "dup"))
        use_copies();
    else if (!strcmp(name, "dup2"))
        reuse_number();
    else if (!strcmp(name, "fork"))
        fork_among_calls();
    else if (!strcmp(name, "vfork"))
        close_in_vfork(arguments[0]);
    else if (!strcmp(name, "exec"))
        CHECK(!execl(arguments[0], arguments[0], "plain", NULL));
    else if (!strcmp(name, "reopen"))
        reopen();
    else if (!strcmp(name, "poll"))
        poll_often(1600);
    else if (!strcmp(name, "spin"))
        poll_often(-1);
    else if (!strcmp(name, "wait"))
        CHECK(printf("process %d waits\n", getpid()) && !fflush(stdout) && getchar());
    else
        CHECK(!strcmp(name, "plain"));
    transfer();
    puts("transferred");
    return 0;
}
