package dev.verbena.uverbs.verbs;

import dev.verbena.uverbs.ipc.Caller;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Checks that memory is mapped with the rights that a registration needs, as Linux does when it pins the pages. A write to
 * {@code /proc/PID/mem} ignores protections, so nothing else would stop a peer from changing read-only memory.
 */
final class Protections {
    private Protections() {}

    /** If the process's map cannot be read, this only checks that both ends of the range are mapped. */
    static void check(Caller caller, long start, long length, boolean writing) throws ErrnoException {
        if (length == 0) {
            return;
        }
        if (start < 0 || start + length < 0) {
            throw unmapped(start);
        }
        Path map = Path.of("/proc/" + caller.pid() + "/maps");
        try (BufferedReader lines = Files.newBufferedReader(map, StandardCharsets.ISO_8859_1)) {
            // The map is empty once the process's first thread has ended.
            lines.mark(1);
            if (lines.read() >= 0) {
                lines.reset();
                check(lines, start, start + length, writing);
                return;
            }
        } catch (ErrnoException e) {
            throw e;
        } catch (IOException e) {
            // The process is in another PID namespace, or is not dumpable.
        }
        checkMapped(caller, start);
        checkMapped(caller, start + length - 1);
    }

    /** Each line begins like {@code 7f00a000-7f00c000 rw-p}, and the addresses rise. */
    static void check(BufferedReader lines, long start, long end, boolean writing) throws IOException {
        long next = start;
        while (next < end) {
            String line = lines.readLine();
            if (line == null) {
                throw unmapped(next);
            }
            int dash = line.indexOf('-');
            int space = line.indexOf(' ');
            long to = Long.parseUnsignedLong(line, dash + 1, space, 16);
            if (Long.compareUnsigned(to, next) <= 0) {
                continue;
            }
            if (Long.compareUnsigned(Long.parseUnsignedLong(line, 0, dash, 16), next) > 0) {
                throw unmapped(next);
            }
            if (line.charAt(space + (writing ? 2 : 1)) == '-') {
                throw fault(next, writing ? "writable" : "readable");
            }
            next = to;
        }
    }

    private static void checkMapped(Caller caller, long address) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            if (!caller.memory().read(address, arena.allocate(1), 0, 1)) {
                throw unmapped(address);
            }
        }
    }

    private static ErrnoException unmapped(long address) {
        return fault(address, "mapped");
    }

    private static ErrnoException fault(long address, String needed) {
        return new ErrnoException(
                Errno.EFAULT, "The memory at 0x" + Long.toHexString(address) + " is not " + needed + ".");
    }
}
