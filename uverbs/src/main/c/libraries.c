/* What particular libraries need, to work with the one device that they see. */
#include "shim.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

enum { NETLINK_RDMA = 20, LOCKS_PER_YIELD = 16, LOCKS_PER_BUSY_YIELD = 8, KNOWN_CALLERS = 61 };

static bool is_in_library(const void *address, const char *name)
{
    Dl_info library;
    return dladdr(address, &library) && strstr(library.dli_fname, name);
}

/* Where the host's kernel answers this, libibverbs lists the host's devices and does not read sysfs. */
int socket(int domain, int type, int protocol)
{
    if (domain == AF_NETLINK && protocol == NETLINK_RDMA) {
        errno = EPROTONOSUPPORT;
        return -1;
    }
    return NEXT(socket)(domain, type, protocol);
}

/* libfabric's verbs provider offers no connected endpoints on an interface that is marked as loopback. */
int getifaddrs(struct ifaddrs **list)
{
    int result = NEXT(getifaddrs)(list);
    if (result == 0 && is_in_library(__builtin_return_address(0), "libfabric"))
        for (struct ifaddrs *entry = *list; entry; entry = entry->ifa_next)
            entry->ifa_flags &= ~IFF_LOOPBACK;
    return result;
}

/* AddressSanitizer otherwise refuses to start behind a preloaded library. Ours hides none of its allocator. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* Asking the loader takes microseconds, so each thread remembers the answers for the places that called last. */
static bool is_in_rxe_provider(void *caller)
{
    static __thread struct {
        void *caller;
        bool answer;
    } known[KNOWN_CALLERS];
    size_t slot = (uintptr_t)caller % KNOWN_CALLERS;
    if (known[slot].caller != caller) {
        known[slot].answer = is_in_library(caller, "librxe");
        known[slot].caller = caller;
    }
    return known[slot].answer;
}

/*
 * Yields for --yield, and while the server is busy. The rxe provider polls without a system call, but takes the
 * completion queue's spin lock each time.
 */
int pthread_spin_lock(pthread_spinlock_t *lock)
{
    static __thread unsigned count;
    unsigned period = is_server_busy() ? LOCKS_PER_BUSY_YIELD : yields ? LOCKS_PER_YIELD : 0;
    if (period && is_in_rxe_provider(__builtin_return_address(0)) && ++count % period == 0)
        sched_yield();
    return NEXT(pthread_spin_lock)(lock);
}
