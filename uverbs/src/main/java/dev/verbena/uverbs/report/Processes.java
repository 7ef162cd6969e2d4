package dev.verbena.uverbs.report;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** What /proc says of a process that a message is about. */
public final class Processes {
    private Processes() {}

    /** {@code rping (pid 41)}, or {@code pid 41} once the process has gone. 0 is one from another PID namespace. */
    public static String describe(int pid) {
        if (pid == 0) {
            return "a process in another PID namespace";
        }
        // Unlike cmdline, comm is read without the lock of the process's memory, so this cannot wait for the process.
        try (InputStream comm = new FileInputStream("/proc/" + pid + "/comm")) {
            return printable(comm.readNBytes(64)) + " (pid " + pid + ")";
        } catch (IOException gone) {
            return "pid " + pid;
        }
    }

    /** Whether the process has given up its memory, which it does a moment before its files close. */
    public static boolean hasEnded(int pid) {
        // The first number is the size of its memory.
        try (InputStream statm = new FileInputStream("/proc/" + pid + "/statm")) {
            return statm.read() == '0';
        } catch (IOException gone) {
            return pid != 0;
        }
    }

    /** A process chooses its own name, so all that could steer a terminal is replaced. The last byte ends the line. */
    private static String printable(byte[] line) {
        StringBuilder name = new StringBuilder();
        for (int at = 0; at < line.length - 1; at++) {
            name.append(line[at] >= ' ' && line[at] <= '~' ? (char) line[at] : '?');
        }
        return name.toString();
    }
}
