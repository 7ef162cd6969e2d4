package dev.verbena.ibverbs;

/** What we use of the C library on 64-bit Linux. A test compares every number with the installed headers. */
final class Libc {
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int POLLIN = 1;
    static final int POLLERR = 8;
    static final int POLLHUP = 16;
    static final int F_SETFL = 4;
    static final int O_NONBLOCK = 2048;
    static final int EFD_CLOEXEC = 524288;
    static final int PROT_READ = 1;
    static final int PROT_WRITE = 2;
    static final int MAP_PRIVATE = 2;
    static final int MAP_ANONYMOUS = 32;
    static final int EPERM = 1;
    static final int ENOMEM = 12;
    static final int EFAULT = 14;
    static final int ENODEV = 19;
    static final int EINVAL = 22;
    static final int ENOSPC = 28;
    static final int EMFILE = 24;
    static final int EADDRINUSE = 98;
    static final int EADDRNOTAVAIL = 99;
    static final int ENETUNREACH = 101;
    static final int ETIMEDOUT = 110;
    static final int ECONNREFUSED = 111;
    static final int EHOSTUNREACH = 113;

    private Libc() {}

    static final class SockaddrIn {
        static final Struct STRUCT = new Struct("sockaddr_in", 16);
        static final Field SIN_FAMILY = new Field("sin_family", 0, 2);
        static final Field SIN_PORT = new Field("sin_port", 2, 2);
        static final Field SIN_ADDR = new Field("sin_addr", 4, 4);

        private SockaddrIn() {}
    }

    static final class SockaddrIn6 {
        static final Struct STRUCT = new Struct("sockaddr_in6", 28);
        static final Field SIN6_ADDR = new Field("sin6_addr", 8, 16);
        static final Field SIN6_SCOPE_ID = new Field("sin6_scope_id", 24, 4);

        private SockaddrIn6() {}
    }

    static final class PollFd {
        static final Struct STRUCT = new Struct("pollfd", 8);
        static final Field FD = new Field("fd", 0, 4);
        static final Field EVENTS = new Field("events", 4, 2);
        static final Field REVENTS = new Field("revents", 6, 2);

        private PollFd() {}
    }
}
