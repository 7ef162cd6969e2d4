/* Prints each signal that it gets, and who sent it. SIGTERM ends it with status 42. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    sigset_t all;
    siginfo_t info = {0};
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("child of %d.\n", getppid());
    while (info.si_signo != SIGTERM)
        if (sigwaitinfo(&all, &info) > 0)
            printf("signal %d from %s\n", info.si_signo, info.si_pid == getppid() ? "the parent" : "elsewhere");
    return 42;
}
