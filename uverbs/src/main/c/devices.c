/*
 * The device files. The messages are those of the Java package dev.verbena.uverbs.ipc.
 *
 * The program gets real descriptors, so mmap, poll, dup, fork and exec need no help. For uverbs0 it gets a memfd that
 * holds the rings, and we keep a socket beside it that carries doorbells. For rdma_cm it gets a socket, which is readable
 * while events wait. The server frees a file when its socket closes in every process.
 */
#include "shim.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum request_kind { NEW_PROCESS = 1, OPEN_UVERBS, OPEN_RDMA_CM, WRITE, DOORBELL };

struct reply {
    int32_t error;
    int32_t wanted_fd;   /* If not negative, the server wants the call again with this descriptor attached. */
    uint64_t fd_address; /* Where the number of the descriptor that comes with the reply is to be stored. */
};

/* IB_USER_VERBS_CMD_POST_SEND with no work requests, by which the rxe provider says that its ring has new ones. */
struct doorbell {
    uint32_t command;
    uint16_t in_words, out_words;
    uint64_t response;
    uint32_t qp_handle, wr_count, sge_count, wqe_size;
};

enum { POST_SEND = 28, DOORBELL_STATES = 1 << 16, MAX_CONTEXTS = 1024 };

/* The memfd begins with one of these for each queue pair handle. */
enum doorbell_state { MUST_CALL, IDLE, RUNG };

/* A socket of ours. The program may close it unawares, so its inode is checked before each use. */
struct link {
    int fd;
    ino_t inode;
};

/* An open uverbs file. write() must be safe in a signal handler, so the table is read without a lock. */
static struct context {
    _Atomic ino_t inode;
    dev_t device;
    struct link link;
    _Atomic uint8_t *doorbells;
} contexts[MAX_CONTEXTS];

static _Atomic int contexts_used;
static atomic_bool opened_any;
static _Atomic uint8_t *_Atomic last_doorbell;
static struct sockaddr_un server;
static pthread_once_t once = PTHREAD_ONCE_INIT;

/* Guards changes to the table, and this process's own link, on which one call at a time waits for its reply. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link calls = {.fd = -1};
static pid_t process;

static bool identify(int fd, struct stat *status)
{
    return syscall(SYS_fstat, fd, status) == 0;
}

static bool is_open(struct link link)
{
    struct stat status;
    return identify(link.fd, &status) && S_ISSOCK(status.st_mode) && status.st_ino == link.inode;
}

static void close_link(struct link *link)
{
    if (is_open(*link))
        syscall(SYS_close, link->fd);
    link->fd = -1;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child has its own memory, and must not take its parent's replies. */
static void in_child(void)
{
    close_link(&calls);
    process = getpid();
    pthread_mutex_unlock(&lock);
}

static void initialise(void)
{
    server.sun_family = AF_UNIX;
    in_run_folder("/socket", server.sun_path, sizeof server.sun_path);
    process = getpid();
    pthread_atfork(before_fork, in_parent, in_child);
    opened_any = true;
}

/* A call must not be cancelled between its request and its reply. */
static int enter(void)
{
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&lock);
    return cancellation;
}

static void leave(int cancellation)
{
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancellation, NULL);
}

union descriptors {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(2 * sizeof(int))];
};

/* These return 0 or an errno. */
static int send_request(int socket, uint64_t kind, const void *bytes, size_t length, const int *fds, int count)
{
    struct iovec parts[] = {{&kind, sizeof kind}, {(void *)bytes, length}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    union descriptors control = {.bytes = {0}};
    if (count > 0) {
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(count * sizeof(int));
        memcpy(CMSG_DATA(&control.header), fds, count * sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(count * sizeof(int));
    }
    while (sendmsg(socket, &message, MSG_NOSIGNAL) < 0)
        if (errno != EINTR)
            return errno == EPIPE || errno == ECONNRESET ? EIO : errno;
    return 0;
}

static int receive_reply(int socket, struct reply *reply, int *fd)
{
    struct iovec part = {reply, sizeof *reply};
    union descriptors control;
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    ssize_t length;
    while ((length = recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR)
        ;
    if (length != sizeof *reply)
        return EIO;
    if (message.msg_flags & MSG_CTRUNC)
        return EMFILE;
    if (message.msg_controllen > 0)
        memcpy(fd, CMSG_DATA(&control.header), sizeof *fd);
    return reply->error;
}

/* Connects, and says what the link is for. With no descriptor given, the link itself is attached. */
static int open_link(struct link *link, enum request_kind kind, int attached, int *received)
{
    struct stat status;
    struct reply reply;
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    int error;
    do
        error = connect(fd, (struct sockaddr *)&server, sizeof server) < 0 ? errno : 0;
    while (error == EINTR);
    error = error ?: send_request(fd, kind, NULL, 0, attached < 0 ? &fd : &attached, 1);
    error = error ?: receive_reply(fd, &reply, received);
    if (error || !identify(fd, &status)) {
        syscall(SYS_close, fd);
        return error ?: EIO;
    }
    *link = (struct link){fd, status.st_ino};
    return 0;
}

/* The server reaches this process's memory through the descriptor, whatever it may do with ptrace. */
static int introduce_process(void)
{
    int unused, memory = NEXT(open)("/proc/self/mem", O_RDWR | O_CLOEXEC);
    if (memory < 0)
        return errno;
    int error = open_link(&calls, NEW_PROCESS, memory, &unused);
    syscall(SYS_close, memory);
    return error;
}

static int call(int fd, const void *command, size_t length)
{
    int fds[] = {fd, -1}, received = -1;
    struct reply reply = {.wanted_fd = -1};
    uint64_t kind = WRITE | (uint64_t)syscall(SYS_gettid) << 32;
    int cancellation = enter();
    int error = is_open(calls) ? 0 : introduce_process();
    error = error ?: send_request(calls.fd, kind, command, length, fds, 1) ?: receive_reply(calls.fd, &reply, &received);
    if (!error && (fds[1] = reply.wanted_fd) >= 0)
        error = send_request(calls.fd, kind, command, length, fds, 2) ?: receive_reply(calls.fd, &reply, &received);
    leave(cancellation);
    if (received >= 0)
        memcpy((void *)(uintptr_t)reply.fd_address, &received, sizeof received);
    /* A server that still wants the descriptor had no room for it. */
    return error ?: reply.wanted_fd >= 0 ? EMFILE : 0;
}

static int open_uverbs(int *fd)
{
    struct context *context = contexts;
    struct stat status;
    while (context->inode)
        if (++context == contexts + MAX_CONTEXTS)
            return EMFILE;
    int error = open_link(&context->link, OPEN_UVERBS, -1, fd);
    if (error)
        return error;
    void *doorbells = (void *)context->doorbells;
    doorbells = mmap(doorbells, DOORBELL_STATES, PROT_READ | PROT_WRITE, MAP_SHARED | (doorbells ? MAP_FIXED : 0), *fd, 0);
    if (doorbells != MAP_FAILED)
        context->doorbells = doorbells;
    if (doorbells == MAP_FAILED || !identify(*fd, &status)) {
        error = errno;
        close_link(&context->link);
        syscall(SYS_close, *fd);
        return error;
    }
    context->device = status.st_dev;
    context->inode = status.st_ino;
    if (context == contexts + contexts_used)
        contexts_used++;
    return 0;
}

bool open_device(const char *path, int flags, int *result)
{
    bool uverbs = path && strcmp(path, "/dev/infiniband/uverbs0") == 0;
    if (!path || !(uverbs || strcmp(path, "/dev/infiniband/rdma_cm") == 0))
        return false;
    pthread_once(&once, initialise);
    struct link link = {.fd = -1};
    int unused, cancellation = enter();
    int error = uverbs ? open_uverbs(&link.fd) : open_link(&link, OPEN_RDMA_CM, -1, &unused);
    leave(cancellation);
    if (error) {
        errno = error;
    } else {
        fcntl(link.fd, F_SETFD, flags & O_CLOEXEC ? FD_CLOEXEC : 0);
        fcntl(link.fd, F_SETFL, flags & O_NONBLOCK);
    }
    *result = error ? -1 : link.fd;
    return true;
}

static struct context *find_context(const struct stat *status)
{
    for (int index = 0; S_ISREG(status->st_mode) && index < contexts_used; index++)
        if (contexts[index].inode == status->st_ino && contexts[index].device == status->st_dev)
            return &contexts[index];
    return NULL;
}

/* Returns whether the descriptor is a device's, with its context if that is uverbs0. It keeps errno. */
static bool find_device(int fd, struct context **context)
{
    struct stat status;
    struct sockaddr_un peer = {0};
    socklen_t length = sizeof peer;
    int error = errno;
    bool found = opened_any && identify(fd, &status) &&
                 ((*context = find_context(&status)) ||
                  (S_ISSOCK(status.st_mode) && getpeername(fd, (struct sockaddr *)&peer, &length) == 0 &&
                   memcmp(&peer, &server, sizeof peer) == 0));
    errno = error;
    return found;
}

bool is_device(int fd)
{
    struct context *context;
    return find_device(fd, &context);
}

/* Waiting for a reply would cost more than the send itself, so a doorbell that cannot fail gets none. */
static bool ring_doorbell(struct context *context, const void *command, size_t length)
{
    struct doorbell doorbell;
    if (length != sizeof doorbell)
        return false;
    memcpy(&doorbell, command, sizeof doorbell);
    if (doorbell.command != POST_SEND || doorbell.wr_count > 0 || doorbell.qp_handle >= DOORBELL_STATES)
        return false;
    uint8_t state = IDLE;
    last_doorbell = &context->doorbells[doorbell.qp_handle];
    if (!atomic_compare_exchange_strong(&context->doorbells[doorbell.qp_handle], &state, RUNG))
        return state == RUNG;
    return is_open(context->link) &&
           send_request(context->link.fd, DOORBELL, &doorbell.qp_handle, sizeof doorbell.qp_handle, NULL, 0) == 0;
}

bool is_server_busy(void)
{
    _Atomic uint8_t *doorbell = last_doorbell;
    return doorbell && *doorbell == RUNG;
}

static int call_rdma_cm(int fd, const void *command, size_t length)
{
    int error;
    /* Like Linux's wait for an event, this peek obeys O_NONBLOCK and SA_RESTART, and can be cancelled. */
    while ((error = call(fd, command, length)) == ERESTART || error == EAGAIN)
        if (error == ERESTART)
            usleep(200);
        else if (recv(fd, &(char){0}, 1, MSG_PEEK) < 0)
            return errno;
    return error;
}

static void close_copy(void *fd)
{
    syscall(SYS_close, *(int *)fd);
}

/* A system call keeps its file open though another thread closes the descriptor, as rping's main thread does. */
static int call_on_copy(int fd, const void *command, size_t length)
{
    int error, copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0)
        return call_rdma_cm(fd, command, length);
    pthread_cleanup_push(close_copy, &copy);
    error = call_rdma_cm(copy, command, length);
    pthread_cleanup_pop(true);
    return error;
}

ssize_t write(int fd, const void *bytes, size_t length)
{
    struct context *context;
    if (!find_device(fd, &context))
        return NEXT(write)(fd, bytes, length);
    if (context && ring_doorbell(context, bytes, length))
        return length;
    int error = context ? call(fd, bytes, length) : call_on_copy(fd, bytes, length);
    if (error)
        errno = error;
    return error ? -1 : (ssize_t)length;
}

static bool has_other_descriptor(const struct context *context)
{
    bool found = false;
    struct stat status;
    DIR *all = NEXT(opendir)("/proc/self/fd");
    for (struct dirent *entry; all && !found && (entry = readdir(all));)
        found = entry->d_name[0] != '.' && identify(atoi(entry->d_name), &status) && find_context(&status) == context;
    if (all)
        closedir(all);
    return found;
}

int close(int fd)
{
    struct stat status;
    struct context *context = contexts_used > 0 && identify(fd, &status) ? find_context(&status) : NULL;
    int result = NEXT(close)(fd);
    /* The child of a vfork shares its parent's table, and has another process id. */
    if (context && getpid() == process) {
        int cancellation = enter();
        if (context->inode == status.st_ino && !has_other_descriptor(context)) {
            context->inode = 0;
            /* The last doorbell may still be read, so the range stays readable until the slot is used again. */
            mmap((void *)context->doorbells, DOORBELL_STATES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
            close_link(&context->link);
        }
        leave(cancellation);
    }
    return result;
}
