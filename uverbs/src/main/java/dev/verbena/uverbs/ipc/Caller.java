package dev.verbena.uverbs.ipc;

import dev.verbena.uverbs.linux.ProcessMemory;

/**
 * A process that writes to device files. Its memory is closed when it ends or calls exec.
 *
 * @param pid its id as this process sees it, or 0 from another PID namespace
 */
public record Caller(int pid, ProcessMemory memory) {}
