package dev.verbena.uverbs.process;

import dev.verbena.uverbs.linux.Syscall;

/**
 * How a process ended.
 *
 * @param code what a shell shows: the exit code, or 128 and the signal's number
 * @param signal the signal that killed it, or 0
 */
public record ExitStatus(int code, int signal) {
    private static final int PR_SET_DUMPABLE = 4;

    public static ExitStatus exited(int code) {
        return new ExitStatus(code, 0);
    }

    static ExitStatus killed(int signal) {
        return new ExitStatus(128 + signal, signal);
    }

    static ExitStatus ofWait(int status) {
        int signal = status & 0x7F;
        return signal == 0 ? exited((status >> 8) & 0xFF) : killed(signal);
    }

    /**
     * If a signal killed the process, kills this one with the same, and with no core dump. A shell stops a script at
     * Ctrl-C only if its child died of it. This returns in the first process of a container, which no such signal kills.
     */
    public void repeatSignal() {
        if (signal != 0) {
            Syscall.PRCTL.call(PR_SET_DUMPABLE, 0, 0, 0);
            Signals.setDefault(signal);
            Syscall.KILL.call(ProcessHandle.current().pid(), signal, 0, 0);
        }
    }
}
