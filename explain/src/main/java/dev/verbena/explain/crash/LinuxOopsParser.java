package dev.verbena.explain.crash;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.format.LogEventBuilder;
import dev.verbena.explain.text.LogChunk;
import dev.verbena.verbs.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Linux's oopses, warnings and reports of stuck tasks, when RDMA code is at the top of the stack. */
public final class LinuxOopsParser {
    private static final Pattern OPENING = Pattern.compile(
            "(?<crash>BUG:\\s(?:unable\\sto\\shandle|kernel\\sNULL|KASAN|KFENCE|soft\\slockup|spinlock|scheduling|sleeping)"
                    + "|[Uu]nable\\sto\\shandle\\skernel|(?:Oops: )?general\\sprotection\\sfault|kernel\\sBUG\\sat|divide error:|hard\\sLOCKUP|list_(?:add|del)\\scorruption)"
                    + "|(?<warning>WARNING:\\s(?:CPU:|at\\s|possible|inconsistent|suspicious)|INFO:\\stask\\s|refcount_t:|UBSAN:)"
                    + "|Oops:\\s|RIP:\\s0010|Kernel\\spanic");

    /** A stack frame. Kernels of 2007 put the module before the function, and PowerPC puts a dot before it. */
    private static final Pattern FRAME = Pattern.compile(
            "(?<![\\w.])(\\?\\s)?(?::(\\w+):|\\.)?(([A-Za-z_][\\w.]*+)\\+0x[0-9a-f]+)/0x[0-9a-f]+(?:\\s([\\w/.-]+\\.[ch]:\\d+))?(?:\\s\\[([a-z]\\w*)[\\] ])?");

    private static final Pattern ADDRESS = Pattern.compile(
            "(?:dereference\\sat|request\\sat|address:?)\\s(?:virtual\\saddress\\s)?(?:0x)?([0-9a-f]{8,16})\\b");
    private static final Pattern SOURCE = Pattern.compile("\\sat\\s([\\w/.-]+\\.[ch]:\\d+)");
    private static final Pattern RDMA_MODULE = Pattern.compile(
            "ib_\\w+|iw_\\w+|\\w*rdma\\w*|\\w+_ib|siw|bnxt_re|qedr|efa|hfi1|hns_roce\\w*|i40iw|ko2iblnd|rtrs\\w*|isert\\w*|mlx[45]_core|nv_peer_mem|nvidia_peermem");
    private static final Pattern RDMA_FUNCTION = Pattern.compile(
            "_*(?:ib|rdma|cma|ucma|uverbs|rxe|siw|mlx[45]_ib|srpt?|isert?|ipoib|rpcrdma|svc_rdma|nvmet?_rdma|smbd|smb_direct|kiblnd|c4iw|irdma|rtrs|iw_cm)_.*");

    /** The Ethernet side of an adapter that also does RDMA. */
    private static final Pattern ETHERNET =
            Pattern.compile("_*(?:mlx5e|mlx4_en|mlx5_e(?:sw|switch)|esw|mlx5_tc|mlx5_fs).*");

    private static final int MAX_REPORT_CHARS = 12_000;
    private static final int MAX_FRAMES = 14;

    private LinuxOopsParser() {}

    public static List<LogEvent> read(LogChunk chunk) {
        String text = chunk.text();
        List<LogEvent> crashes = new ArrayList<>();
        if (!text.contains("/0x") && !text.contains("BUG at")) {
            return crashes;
        }
        MatchResult open = null;
        for (Matcher next = OPENING.matcher(text); next.find(); ) {
            // One report has several header lines before its stack, and repeats some after it. They do not start a new
            // report.
            if (open != null && next.start() - open.start() < MAX_REPORT_CHARS) {
                boolean announces = next.group("crash") != null || next.group("warning") != null;
                if (!announces
                        || (next.start() - open.start() < 400
                                && !FRAME.matcher(text)
                                        .region(open.start(), next.start())
                                        .find())) {
                    continue;
                }
            }
            if (open != null) {
                report(chunk, open, next.start()).ifPresent(crashes::add);
            }
            open = next.toMatchResult();
        }
        if (open != null) {
            report(chunk, open, text.length()).ifPresent(crashes::add);
        }
        return crashes;
    }

    private static Optional<LogEvent> report(LogChunk chunk, MatchResult opening, int end) {
        String whole = chunk.slice(opening.start(), Math.min(end, opening.start() + MAX_REPORT_CHARS));
        String report = whole.contains("end trace") ? whole.substring(0, whole.indexOf("end trace")) : whole;
        Matcher at = SOURCE.matcher(report).region(0, Math.min(120, report.length()));
        String source = at.find() ? at.group(1) : "";
        List<StackFrame> stack = stack(report);
        Optional<StackFrame> rdmaFrame = stack.stream()
                .filter(frame ->
                        isRdma(frame) || ETHERNET.matcher(frame.function()).matches())
                .findFirst()
                .filter(LinuxOopsParser::isRdma);
        if ((rdmaFrame.isEmpty() && !source.contains("infiniband/"))
                || stack.stream().anyMatch(frame -> frame.function().startsWith("mlx5e_"))) {
            return Optional.empty();
        }
        String module = rdmaFrame.map(StackFrame::module).orElse("");
        String where = module.isEmpty() ? rdmaFrame.map(StackFrame::function).orElse(source) : module;
        boolean warning = opening.group("warning") != null;
        LogEventBuilder crash = CrashEvents.builder(
                module,
                LinuxOopsParser.class,
                opening,
                (!warning
                                ? "Linux crashed in "
                                : opening.group().startsWith("INFO")
                                        ? "a task is stuck in "
                                        : "Linux warned of a broken rule in ")
                        + where);
        crash.setRole(warning ? EventRole.SYMPTOM : EventRole.FAULT);
        crash.setCrash(!warning);
        rdmaFrame.ifPresent(frame -> CrashEvents.showFrame(crash, frame));
        if (!source.isEmpty() && rdmaFrame.map(StackFrame::source).orElse("").isEmpty()) {
            crash.addField("source", source, "");
        }
        Optional<StackFrame> firstModule =
                stack.stream().filter(frame -> !frame.module().isEmpty()).findFirst();
        crash.addCause(
                firstModule.isEmpty() || isRdma(firstModule.get())
                        ? CandidateCause.likely(
                                Cause.DRIVER_BUG,
                                "The first code on the stack that is not the kernel's core is in " + where + ".")
                        : CandidateCause.possible(
                                Cause.DRIVER_BUG,
                                "The fault is in " + firstModule.get().module() + ", which " + where + " had called."));
        Matcher address = ADDRESS.matcher(report).region(0, Math.min(200, report.length()));
        if (address.find()) {
            crash.addFindings(BadPointerAnalysis.findings(Numbers.parseHex(address.group(1)), report));
        }
        rdmaFrame.ifPresent(frame -> crash.addStep("Find the source line with the kernel's 'scripts/faddr2line "
                + (module.isEmpty() ? "vmlinux " : module + ".ko ") + frame.label() + "'."));
        return Optional.of(crash.build());
    }

    /** Returns the top of the stack, without the frames that the unwinder marks as unreliable with "?". */
    private static List<StackFrame> stack(String report) {
        return FRAME.matcher(report)
                .results()
                .filter(frame -> frame.group(1) == null)
                .limit(MAX_FRAMES)
                .map(frame -> new StackFrame(
                        requireNonNullElse(frame.group(6), requireNonNullElse(frame.group(2), "")),
                        frame.group(4),
                        frame.group(3),
                        requireNonNullElse(frame.group(5), ""),
                        List.of()))
                .toList();
    }

    private static boolean isRdma(StackFrame frame) {
        return !ETHERNET.matcher(frame.function()).matches()
                && (RDMA_MODULE.matcher(frame.module()).matches()
                        || RDMA_FUNCTION.matcher(frame.function()).matches()
                        || frame.source().contains("infiniband/"));
    }
}
