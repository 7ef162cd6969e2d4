package dev.verbena.explain.codes;

import java.util.List;

/** A Windows stop code that drivers often cause, and what its arguments are. */
public record Bugcheck(long code, String name, String meaning, List<String> arguments) {
    public static final long PFN_LIST_CORRUPT = 0x4e;

    /** The bit that marks the same code in a minidump. */
    private static final long MINIDUMP = 0x10000000;

    private static final List<String> BAD_ACCESS =
            List.of("the address", "IRQL", "0 read, 1 write, 8 execute", "the instruction");
    private static final List<String> EXCEPTION = List.of("the exception", "the instruction");
    private static final List<Bugcheck> KNOWN = List.of(
            new Bugcheck(0xa, "IRQL_NOT_LESS_OR_EQUAL", "the kernel touched a bad address at raised IRQL", BAD_ACCESS),
            new Bugcheck(0x19, "BAD_POOL_HEADER", "the pool was overwritten", List.of()),
            new Bugcheck(0x1e, "KMODE_EXCEPTION_NOT_HANDLED", "kernel code raised an exception", EXCEPTION),
            new Bugcheck(0x3b, "SYSTEM_SERVICE_EXCEPTION", "a system call raised an exception", EXCEPTION),
            new Bugcheck(
                    0x44,
                    "MULTIPLE_IRP_COMPLETE_REQUESTS",
                    "an I/O request was completed twice",
                    List.of("the request")),
            new Bugcheck(
                    PFN_LIST_CORRUPT,
                    "PFN_LIST_CORRUPT",
                    "the list of physical pages was damaged",
                    List.of("the kind of damage")),
            new Bugcheck(
                    0x50,
                    "PAGE_FAULT_IN_NONPAGED_AREA",
                    "freed or invalid memory was touched",
                    List.of("the address", "0 read, 1 or 2 write", "the instruction")),
            new Bugcheck(0x76, "PROCESS_HAS_LOCKED_PAGES", "a process ended with memory still locked", List.of()),
            new Bugcheck(0x7e, "SYSTEM_THREAD_EXCEPTION_NOT_HANDLED", "a system thread raised an exception", EXCEPTION),
            new Bugcheck(
                    0x7f,
                    "UNEXPECTED_KERNEL_MODE_TRAP",
                    "the processor trapped",
                    List.of("the trap; 8 is often a stack overflow")),
            new Bugcheck(0x8e, "KERNEL_MODE_EXCEPTION_NOT_HANDLED", "kernel code raised an exception", EXCEPTION),
            new Bugcheck(
                    0x9f, "DRIVER_POWER_STATE_FAILURE", "a driver did not finish a change of power state", List.of()),
            new Bugcheck(
                    0xc2,
                    "BAD_POOL_CALLER",
                    "pool memory was misused, as by freeing it twice",
                    List.of("the kind of misuse")),
            new Bugcheck(
                    0xc4,
                    "DRIVER_VERIFIER_DETECTED_VIOLATION",
                    "Driver Verifier caught a driver out",
                    List.of("the rule")),
            new Bugcheck(0xc5, "DRIVER_CORRUPTED_EXPOOL", "the pool was overwritten", BAD_ACCESS),
            new Bugcheck(
                    0xce,
                    "DRIVER_UNLOADED_WITHOUT_CANCELLING_PENDING_OPERATIONS",
                    "a driver was called after it had unloaded",
                    List.of("the address")),
            new Bugcheck(
                    0xd1, "DRIVER_IRQL_NOT_LESS_OR_EQUAL", "a driver touched a bad address at raised IRQL", BAD_ACCESS),
            new Bugcheck(
                    0xd5,
                    "DRIVER_PAGE_FAULT_IN_FREED_SPECIAL_POOL",
                    "a driver touched freed memory",
                    List.of("the address")),
            new Bugcheck(
                    0x133,
                    "DPC_WATCHDOG_VIOLATION",
                    "code ran too long at raised IRQL",
                    List.of("0 one deferred call, 1 many together")),
            new Bugcheck(
                    0x139,
                    "KERNEL_SECURITY_CHECK_FAILURE",
                    "a kernel structure was damaged",
                    List.of("the kind; 3 is a broken list")));

    public static Bugcheck of(long code) {
        return KNOWN.stream()
                .filter(known -> known.code == (code & ~MINIDUMP))
                .findFirst()
                .orElse(new Bugcheck(code, "", "a stop code that is not in the catalogue", List.of()));
    }

    /** Returns the meaning of an argument. For some stop codes it depends on the value of the first argument. */
    public String argument(int index, long first) {
        List<String> names = arguments;
        if (code == PFN_LIST_CORRUPT && first == 0x9a) {
            names = List.of(
                    "a driver freed a page that was still locked for I/O",
                    "the page frame",
                    "the page's state",
                    "its reference count");
        } else if (code == 0x133 && first == 0) {
            names = List.of("one deferred procedure call overran", "its time in ticks", "the limit");
        }
        return index < names.size() ? names.get(index) : "";
    }
}
