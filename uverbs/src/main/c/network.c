/* Keeps a program's view of the network in line with the one device that it sees. */
#include "shim.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>
#include <sys/socket.h>

enum { NETLINK_RDMA = 20 };

/* Where the host's kernel answers this, libibverbs lists the host's devices and does not read sysfs. */
int socket(int domain, int type, int protocol)
{
    if (domain == AF_NETLINK && protocol == NETLINK_RDMA && run_folder()) {
        errno = EPROTONOSUPPORT;
        return -1;
    }
    return NEXT(socket)(domain, type, protocol);
}

/* libfabric's verbs provider offers no connected endpoints on an interface that is marked as loopback. */
int getifaddrs(struct ifaddrs **list)
{
    Dl_info caller;
    int result = NEXT(getifaddrs)(list);
    if (result == 0 && run_folder() && dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "libfabric"))
        for (struct ifaddrs *entry = *list; entry; entry = entry->ifa_next)
            entry->ifa_flags &= ~IFF_LOOPBACK;
    return result;
}
