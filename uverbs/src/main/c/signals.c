/* For the Java process, which passes its signals on to the command. The JDK cannot tell it where one came from. */
#include <errno.h>
#include <signal.h>
#include <sys/socket.h>

int verbena_signal_socket;

void verbena_signal_handler(int number, siginfo_t *origin, __attribute__((unused)) void *context)
{
    int error = errno, message[] = {number, origin->si_code};
    send(verbena_signal_socket, message, sizeof message, MSG_DONTWAIT | MSG_NOSIGNAL);
    errno = error;
}
