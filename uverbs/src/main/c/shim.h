/*
 * The library that `verbena run` preloads. It stands in for Linux's RDMA device files and their sysfs entries, and
 * carries what a program writes to them to the Java process. It needs only libc, and parses no command but the doorbell.
 */
#ifndef VERBENA_SHIM_H
#define VERBENA_SHIM_H

#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#define _GNU_SOURCE

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define INTERNAL __attribute__((visibility("hidden")))

struct hidden_function {
    const char *name;
    void *_Atomic address;
};

/* The function that one of ours hides. Our constructor looks it up, unless another library's constructor needs it first. */
#define NEXT(function)                                                                               \
    ({                                                                                               \
        static struct hidden_function hidden __attribute__((section("next"), used)) = {#function, NULL}; \
        (__typeof__(&function))(hidden.address ?: dlsym(RTLD_NEXT, #function));                      \
    })

/* Writes the name that a path has in the run's folder, which is where this library is. Returns false if it is too long. */
INTERNAL bool in_run_folder(const char *path, char *name, size_t size);

/* Whether the run has --yield. */
INTERNAL extern bool yields;

/* Whether the server has yet to answer our last doorbell, or still polls that ring. Either way it wants a core. */
INTERNAL bool is_server_busy(void);

/* Opens /dev/infiniband/uverbs0 or rdma_cm. Returns false, and leaves *result alone, for any other path. */
INTERNAL bool open_device(const char *path, int flags, int *result);

/* Whether the descriptor is one that open_device gave, or a copy of it. */
INTERNAL bool is_device(int fd);

#endif
