package dev.verbena.uverbs.linux;

/**
 * Has Linux kill another process if this one dies, in whatever way. PR_SET_PDEATHSIG would serve only for our own child.
 *
 * <p>It holds both ends of a socket pair, and each is set to send SIGKILL in place of SIGIO. When we die, the end that
 * Linux closes first hangs up the other.
 */
public final class KillSwitch {
    private static final int F_SETFL = 4;
    private static final int F_SETOWN = 8;
    private static final int F_SETSIG = 10;
    private static final int O_ASYNC = 0x2000;
    private static final int SIGKILL = 9;

    private final int[] ends;

    /** A process id of 0 stands for no process. */
    public KillSwitch(int pid) throws ErrnoException {
        UnixSockets.Pair pair = UnixSockets.pair();
        ends = new int[] {pair.ours(), pair.theirs()};
        for (int end : ends) {
            // This fails if the process has already ended, and then no signal is sent.
            Syscall.FCNTL.call(end, F_SETOWN, pid, 0);
            Syscall.FCNTL.call(end, F_SETSIG, SIGKILL, 0);
            Syscall.FCNTL.call(end, F_SETFL, O_ASYNC, 0);
        }
    }

    /** Kills the process now. Linux does not mistake a new process with the same id for it. */
    public void fire() {
        for (int index = 0; index < ends.length; index++) {
            Syscall.close(ends[index]);
            ends[index] = -1;
        }
    }

    /** Lets the process outlive us. */
    public void release() {
        for (int end : ends) {
            Syscall.FCNTL.call(end, F_SETFL, 0, 0);
        }
        fire();
    }
}
