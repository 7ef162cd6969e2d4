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

/* glibc 2.34 gave these new versions. With the old ones, a library that is built on a new host loads on an old one. */
#if defined(__x86_64__) && defined(__GLIBC__)
__asm__(".symver dlsym, dlsym@GLIBC_2.2.5; .symver dladdr, dladdr@GLIBC_2.2.5; .symver pthread_once, pthread_once@GLIBC_2.2.5");
#endif

#define INTERNAL __attribute__((visibility("hidden")))

/* The function that one of ours hides. It is looked up at first use, which can be before our constructors have run. */
#define NEXT(name)                                                                    \
    ({                                                                                \
        static void *_Atomic found;                                                   \
        if (!found)                                                                   \
            found = dlsym(RTLD_NEXT, #name);                                          \
        (__typeof__(&name))found;                                                     \
    })

/* Writes the name that a path has in the run's folder, which is where this library is. Returns false if it is too long. */
INTERNAL bool in_run_folder(const char *path, char *name, size_t size);

/* Opens /dev/infiniband/uverbs0 or rdma_cm. Returns false, and leaves *result alone, for any other path. */
INTERNAL bool open_device(const char *path, int flags, int *result);

/* Whether the descriptor is one that open_device gave, or a copy of it. */
INTERNAL bool is_device(int fd);

#endif
