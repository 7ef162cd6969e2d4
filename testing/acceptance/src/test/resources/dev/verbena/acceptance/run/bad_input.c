/*
 * Programs that break the rules of the kernel's interface, or die. Meanwhile two other processes exchange data and check
 * it, and they go on for a while afterwards. At the end, the run must hold nothing of theirs.
 */
#include "pair.h"
#include <dirent.h>
#include <poll.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_cma.h>
#include <fcntl.h>
#include <arpa/inet.h>

/* Writes a command as libibverbs does, and returns the errno. */
static int command(struct end *end, uint32_t number, void *body, size_t bytes, size_t response_bytes) {
    char message[256];
    struct ib_uverbs_cmd_hdr header = {number, (uint16_t)((sizeof header + bytes) / 4), (uint16_t)(response_bytes / 4)};
    memcpy(message, &header, sizeof header);
    memcpy(message + sizeof header, body, bytes);
    return write(end->context->cmd_fd, message, sizeof header + bytes) < 0 ? errno : 0;
}

static int ring_doorbell(struct end *end, uint32_t handle) {
    struct ib_uverbs_post_send_resp response;
    struct ib_uverbs_post_send post = {
        .response = (uintptr_t)&response, .qp_handle = handle, .wqe_size = sizeof(struct ib_uverbs_send_wr)};
    return command(end, IB_USER_VERBS_CMD_POST_SEND, &post, sizeof post, sizeof response);
}

/* Fills all that the process shares with the device with random bytes. */
static void scribble(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    int found = 0;
    while (fgets(line, sizeof line, maps)) {
        void *start, *stop;
        if (strstr(line, "rw-s") && strstr(line, "memfd:") && sscanf(line, "%p-%p", &start, &stop) == 2) {
            for (unsigned *word = start; word < (unsigned *)stop; word++)
                *word = (unsigned)rand() >> rand() % 32;
            found++;
        }
    }
    fclose(maps);
    CHECK(found >= 3);
}

static void scribble_and_ring(struct end *end) {
    connect_and_greet(end);
    for (int round = 0; round < 20; round++) {
        scribble();
        ring_doorbell(end, end->qp->handle);
        barrier(end);
    }
}

/* Makes the device take receives from the scribbled rings, and add completions to them. */
static void send_to_scribbler(struct end *end) {
    end->rnr_retry = 0;
    end->timeout = 10;
    connect_and_greet(end);
    for (int round = 0; round < 20; round++) {
        barrier(end);
        post(end, request_of(end, IBV_WR_SEND, 64));
        next_status(end);
    }
}

static void use_wrong_handles(struct end *end) {
    connect_end(end);
    uint32_t handles[] = {1000, 65535, 65536, INT32_MAX, UINT32_MAX};
    for (size_t index = 0; index < COUNT(handles); index++) {
        struct ib_uverbs_dereg_mr dereg = {handles[index]};
        CHECK(command(end, IB_USER_VERBS_CMD_DEREG_MR, &dereg, sizeof dereg, 0));
        struct ib_uverbs_dealloc_pd dealloc = {handles[index]};
        CHECK(command(end, IB_USER_VERBS_CMD_DEALLOC_PD, &dealloc, sizeof dealloc, 0));
        struct ib_uverbs_modify_qp modify = {
            .qp_handle = handles[index], .attr_mask = IBV_QP_STATE, .qp_state = IBV_QPS_ERR};
        CHECK(command(end, IB_USER_VERBS_CMD_MODIFY_QP, &modify, sizeof modify, 0));
        CHECK(ring_doorbell(end, handles[index]));
    }
    round_trip(end, 0);
}

/* The key and the address are right for the server's memory, but they are not this process's to use. */
static void read_into_servers_memory(struct end *end) {
    connect_and_greet(end);
    struct request read = request_of(end, IBV_WR_RDMA_READ, 64);
    read.wr.wr.rdma.remote_addr += 64;
    read.sge.addr = end->peer.addr;
    read.sge.lkey = end->peer.lkey;
    complete(end, read, IBV_WC_LOC_PROT_ERR);
    barrier(end);
}

static void check_memory_is_untouched(struct end *end) {
    memset(end->buffer + 64, 1, 64);
    connect_and_greet(end);
    barrier(end);
    CHECK(!memchr(end->buffer, 1, 64));
}

/* The key is one of this process's own, and the server's queue pair must not honour it. */
static void write_with_foreign_rkey(struct end *end) {
    connect_and_greet(end);
    memset(end->buffer + 64, 1, 64);
    struct request write = request_of(end, IBV_WR_RDMA_WRITE, 64);
    write.sge.addr += 64;
    write.wr.wr.rdma.remote_addr = (uintptr_t)end->buffer;
    write.wr.wr.rdma.rkey = end->mr->rkey;
    complete(end, write, IBV_WC_REM_ACCESS_ERR);
    CHECK(!memchr(end->buffer, 1, 64));
}

static void write_short_commands(struct end *end) {
    connect_end(end);
    char zeros[sizeof(struct ib_uverbs_cmd_hdr)] = {0};
    int cm = open("/dev/infiniband/rdma_cm", O_RDWR | O_NONBLOCK);
    CHECK(cm >= 0);
    for (size_t bytes = 1; bytes < sizeof zeros; bytes++) {
        CHECK(write(end->context->cmd_fd, zeros, bytes) < 0 && errno == EINVAL);
        CHECK(write(cm, zeros, bytes) < 0 && errno == EINVAL);
    }
    for (uint32_t number = 0; number < 64; number++) {
        CHECK(command(end, number, zeros, 0, 0));
        struct { uint32_t cmd; uint16_t in, out; } header = {number, 64, 64};
        CHECK(write(cm, &header, sizeof header) < 0);
    }
    struct ib_uverbs_alloc_pd unmapped_response = {.response = 8};
    CHECK(command(end, IB_USER_VERBS_CMD_ALLOC_PD, &unmapped_response, sizeof unmapped_response, 4) == EFAULT);
    close(cm);
    round_trip(end, 0);
}

static const struct scenario scenarios[] = {
    {"scribbled-rings", scribble_and_ring, send_to_scribbler},
    {"wrong-handles", use_wrong_handles, connect_end},
    {"foreign-lkey", read_into_servers_memory, check_memory_is_untouched},
    {"foreign-rkey", write_with_foreign_rkey, connect_and_greet},
    {"short-commands", write_short_commands, connect_end},
};

static void kill_and_reap(pid_t victim) {
    CHECK(!kill(victim, SIGKILL) && waitpid(victim, NULL, 0) == victim);
}

/* With no connection manager, a process learns of its peer's death when a request fails. */
static void kill_in_mid_transfer(void) {
    struct end end;
    pid_t server = fork_pair(&end);
    end.timeout = server ? 14 : 18;
    connect_and_greet(&end);
    while (!server)
        complete(&end, request_of(&end, IBV_WR_RDMA_READ, BYTES), IBV_WC_SUCCESS);
    int round = 0;
    do {
        post(&end, request_of(&end, IBV_WR_RDMA_WRITE, BYTES));
        if (++round == 50)
            kill_and_reap(server);
    } while (next_status(&end) == IBV_WC_SUCCESS);
    CHECK(round >= 50);
    close_end(&end);
}

static struct rdma_cm_id *next_event(struct rdma_event_channel *channel, enum rdma_cm_event_type expected) {
    struct rdma_cm_event *event;
    CHECK(!rdma_get_cm_event(channel, &event) && event->event == expected);
    struct rdma_cm_id *id = event->id;
    rdma_ack_cm_event(event);
    return id;
}

/* With a connection manager, it gets a disconnect. */
static void kill_connected_peer(void) {
    struct end end;
    pid_t server = fork_pair(&end);
    struct rdma_event_channel *channel = rdma_create_event_channel();
    struct rdma_cm_id *id;
    CHECK(channel && !rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct ibv_qp_init_attr init = {.qp_type = IBV_QPT_RC, .cap = {.max_send_wr = 1, .max_recv_wr = 1}};
    if (!server)
        CHECK(!rdma_bind_addr(id, (struct sockaddr *)&address) && !rdma_listen(id, 1));
    uint16_t port = server ? 0 : rdma_get_src_port(id);
    exchange(&end, &port, &address.sin_port, sizeof port);
    if (!server) {
        id = next_event(channel, RDMA_CM_EVENT_CONNECT_REQUEST);
        CHECK(!rdma_create_qp(id, NULL, &init) && !rdma_accept(id, NULL));
        next_event(channel, RDMA_CM_EVENT_ESTABLISHED);
        barrier(&end);
        pause();
    }
    CHECK(!rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, 10000));
    CHECK(!rdma_resolve_route(next_event(channel, RDMA_CM_EVENT_ADDR_RESOLVED), 10000));
    CHECK(!rdma_create_qp(next_event(channel, RDMA_CM_EVENT_ROUTE_RESOLVED), NULL, &init) && !rdma_connect(id, NULL));
    next_event(channel, RDMA_CM_EVENT_ESTABLISHED);
    barrier(&end);
    kill_and_reap(server);
    next_event(channel, RDMA_CM_EVENT_DISCONNECTED);
}

/* Checks data until the socket has something to read, and then ten times more. */
static void exchange_data_until_told(int control) {
    struct end end;
    pid_t server = fork_pair(&end);
    connect_end(&end);
    if (server) {
        CHECK(write(control, "", 1) == 1);
        struct pollfd told = {.fd = control, .events = POLLIN};
        for (int round = 0, after = 0; after < 10; after += poll(&told, 1, 1))
            round_trip(&end, round++);
    }
    barrier(&end);
    close_end(&end);
    if (server)
        await_success(server);
}

/* How many rings and memories of processes the run's JVM, our parent, has open or mapped. */
static int held_by_run(void) {
    char path[300], line[512];
    int held = 0;
    snprintf(path, sizeof path, "/proc/%d/fd", getppid());
    DIR *descriptors = opendir(path);
    CHECK(descriptors);
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        ssize_t length = readlinkat(dirfd(descriptors), entry->d_name, line, sizeof line - 1);
        line[length < 0 ? 0 : length] = 0;
        held += strstr(line, "memfd:") || (length > 4 && !strcmp(line + length - 4, "/mem"));
    }
    closedir(descriptors);
    snprintf(path, sizeof path, "/proc/%d/maps", getppid());
    FILE *maps = fopen(path, "r");
    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        held += strstr(line, "memfd:") != NULL;
    fclose(maps);
    return held;
}

int main(int argc, char **argv) {
    int control[2];
    char byte;
    CHECK(argc == 2 && !socketpair(AF_UNIX, SOCK_STREAM, 0, control));
    pid_t others = fork();
    if (others == 0) {
        exchange_data_until_told(control[1]);
        return 0;
    }
    close(control[1]);
    CHECK(read(control[0], &byte, 1) == 1 && held_by_run() > 0);
    pid_t bad = fork();
    if (bad == 0) {
        if (!strcmp(argv[1], "killed"))
            kill_in_mid_transfer();
        else if (!strcmp(argv[1], "killed-with-cm"))
            kill_connected_peer();
        else
            play(argv[1], scenarios, COUNT(scenarios));
        return 0;
    }
    await_success(bad);
    CHECK(write(control[0], "", 1) == 1);
    await_success(others);
    for (int tries = 0; held_by_run() > 0; tries++) {
        CHECK(tries < 2000);
        usleep(10000);
    }
}
