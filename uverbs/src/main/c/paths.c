/* Shows a program the run's sysfs tree and device files in place of the host's, so that it finds our device and no other. */
#include "shim.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { LONGEST_PATH = 512 };

static const char *redirect(const char *path, char moved[LONGEST_PATH])
{
    static const char *const ours[] = {"/sys/class/infiniband", "/sys/class/misc/rdma_cm", "/dev/infiniband"};
    for (size_t index = 0; path && index < sizeof ours / sizeof *ours; index++)
        if (strncmp(path, ours[index], strlen(ours[index])) == 0 && in_run_folder(path, moved, LONGEST_PATH))
            return moved;
    return path;
}

/* Each of these defines a function whose parameter `path` is redirected. */
#define REDIRECT(type, name, parameters, arguments)                                   \
    type name parameters                                                              \
    {                                                                                 \
        char moved[LONGEST_PATH];                                                     \
        path = redirect(path, moved);                                                 \
        return NEXT(name) arguments;                                                  \
    }

#define OPEN(name, parameters, arguments, take_mode)                                  \
    int name parameters                                                               \
    {                                                                                 \
        char moved[LONGEST_PATH];                                                     \
        int fd;                                                                       \
        take_mode;                                                                    \
        if (open_device(path, flags, &fd))                                            \
            return fd;                                                                \
        path = redirect(path, moved);                                                 \
        return NEXT(name) arguments;                                                  \
    }

#define MODE                                                                          \
    va_list rest;                                                                     \
    va_start(rest, flags);                                                            \
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0; \
    va_end(rest)

/* libibverbs wants a character device with the number in sysfs's `dev`. In the run's tree that is /dev/null's. */
#define FSTAT(name, parameters, arguments)                                            \
    int name parameters                                                               \
    {                                                                                 \
        int result = NEXT(name) arguments;                                            \
        if (result == 0 && is_device(fd)) {                                           \
            status->st_mode = S_IFCHR | 0666;                                         \
            status->st_rdev = makedev(1, 3);                                          \
        }                                                                             \
        return result;                                                                \
    }

/* The __open_2 forms are for _FORTIFY_SOURCE. The __xstat forms are what programs built before glibc 2.33 call. */
OPEN(open, (const char *path, int flags, ...), (path, flags, mode), MODE)
OPEN(open64, (const char *path, int flags, ...), (path, flags, mode), MODE)
OPEN(openat, (int at, const char *path, int flags, ...), (at, path, flags, mode), MODE)
OPEN(openat64, (int at, const char *path, int flags, ...), (at, path, flags, mode), MODE)
OPEN(__open_2, (const char *path, int flags), (path, flags), )
OPEN(__open64_2, (const char *path, int flags), (path, flags), )
FSTAT(fstat, (int fd, struct stat *status), (fd, status))
FSTAT(fstat64, (int fd, struct stat64 *status), (fd, status))
FSTAT(__fxstat, (int version, int fd, struct stat *status), (version, fd, status))
FSTAT(__fxstat64, (int version, int fd, struct stat64 *status), (version, fd, status))
REDIRECT(int, stat, (const char *path, struct stat *status), (path, status))
REDIRECT(int, stat64, (const char *path, struct stat64 *status), (path, status))
REDIRECT(int, lstat, (const char *path, struct stat *status), (path, status))
REDIRECT(int, lstat64, (const char *path, struct stat64 *status), (path, status))
REDIRECT(int, __xstat, (int version, const char *path, struct stat *status), (version, path, status))
REDIRECT(int, __xstat64, (int version, const char *path, struct stat64 *status), (version, path, status))
REDIRECT(int, fstatat, (int at, const char *path, struct stat *status, int flags), (at, path, status, flags))
REDIRECT(int, fstatat64, (int at, const char *path, struct stat64 *status, int flags), (at, path, status, flags))
REDIRECT(int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *status),
         (at, path, flags, mask, status))
REDIRECT(int, access, (const char *path, int mode), (path, mode))
REDIRECT(int, faccessat, (int at, const char *path, int mode, int flags), (at, path, mode, flags))
REDIRECT(int, chdir, (const char *path), (path))
REDIRECT(ssize_t, readlink, (const char *path, char *target, size_t size), (path, target, size))
REDIRECT(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t size), (path, name, value, size))
REDIRECT(ssize_t, lgetxattr, (const char *path, const char *name, void *value, size_t size), (path, name, value, size))
REDIRECT(DIR *, opendir, (const char *path), (path))
REDIRECT(FILE *, fopen, (const char *path, const char *mode), (path, mode))
REDIRECT(FILE *, fopen64, (const char *path, const char *mode), (path, mode))
