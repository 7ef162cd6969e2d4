/* Asks the loader for all that we need of it at once. Later its lock may be held, or we may be in a signal handler. */
#include "shim.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

INTERNAL extern struct hidden_function __start_next[], __stop_next[];

bool yields;

bool in_run_folder(const char *path, char *name, size_t size)
{
    static const char *_Atomic library;
    Dl_info self;
    if (!library && dladdr(in_run_folder, &self))
        library = self.dli_fname;
    const char *end = library ? strrchr(library, '/') : NULL;
    return end && (size_t)snprintf(name, size, "%.*s%s", (int)(end - library), library, path) < size;
}

__attribute__((constructor)) static void start(void)
{
    char name[128];
    int error = errno;
    for (struct hidden_function *each = __start_next; each < __stop_next; each++)
        each->address = dlsym(RTLD_NEXT, each->name);
    yields = in_run_folder("/yield", name, sizeof name) && access(name, F_OK) == 0;
    errno = error;
}
