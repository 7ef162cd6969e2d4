package dev.verbena.explain.catalogue.generic;

import static dev.verbena.explain.format.LogFormat.fault;

import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.LinuxErrno;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.explain.text.LogLevel;
import dev.verbena.verbs.Cause;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A failed verbs call that any program names by its C function, or by a fixed phrase such as "create QP". */
public final class GenericFunctionFailure {
    private static final Map<VerbsCall, String> FUNCTIONS = new EnumMap<>(Map.of(
            VerbsCall.OPEN, "<ibv_get_device_list|ibv_open_device|rdma_create_event_channel|rdma_create_id>",
            VerbsCall.REGISTER,
                    "<ibv_reg_mr|ibv_reg_dmabuf_mr|ibv_exp_reg_mr|rdma_reg_msgs|ib_alloc_mr|ib_reg_user_mr|ib_umem_get|fi_mr_reg>",
            VerbsCall.CREATE,
                    "<ibv_create_cq|ibv_create_qp|ibv_exp_create_qp|ibv_create_srq|ibv_resize_cq|ibv_alloc_pd|ibv_create_comp_channel|rdma_create_qp|ib_create_qp|ib_create_cq|ib_alloc_cq|ib_create_srq|mlx5dv_create_qp|efadv_create_qp>",
            VerbsCall.ADDRESS, "<ibv_modify_qp|ibv_create_ah|ibv_query_gid|mlx5dv_devx_obj_modify>",
            VerbsCall.POST, "<ibv|ib|rdma>_post_<send|recv|srq_recv>",
            VerbsCall.RESOLVE, "rdma_<resolve_addr|resolve_route|bind_addr|listen|getaddrinfo|create_ep>",
            VerbsCall.CONNECT, "rdma_<connect|accept>"));

    private static final Map<VerbsCall, String> ACTIONS = new EnumMap<>(Map.of(
            VerbsCall.REGISTER, "<register MR|register memory|register a memory region|allocate MR|create MR|reg mr>",
            VerbsCall.CREATE,
                    "<create QP|create CQ|create SRQ|create queue pair|create completion queue|allocate PD|resize CQ>",
            VerbsCall.ADDRESS, "<modify QP|create AH|create address handle>",
            VerbsCall.POST, "<post send|post recv|post receive>"));

    private static final Pattern FAILED_BEFORE = Pattern.compile(
            "(?i)(?:" + GenericCallFailure.COULD_NOT
                    + "|(?:error|failed|failure)(?: -?\\d{1,3})? (?:in|on|from|calling|during|at)|failed:?) (?:call |to |status )?['`\"]?(?:wrap_)?$");

    /** Matches the rest of the function's name, its arguments, up to four words, and then a word such as "failed". */
    private static final Pattern FAILED_AFTER = Pattern.compile(
            "(?i)\\w*+(?: ?\\([^\\n]{0,200}?\\))?(?:(?:[^\\w\\n]{1,3}[\\w.:/=]{1,24}){0,4}?[^\\w\\n]{1,4}"
                    + "(?:fail(?:ed|s|ure)?\\b(?![ :=]+0\\b)|returned (?:null|-?[1-9]\\d{0,2}\\b))|[^\\w\\n]{1,4}(?:error|errno|err)\\b(?![ :=]+0\\b))");

    private static final Pattern ERRNO_BELOW = Pattern.compile("\\s(?:Error|ERRNO):\\s(.{5,40})");
    private static final Pattern ERRNO_AHEAD =
            Pattern.compile("(?i)\\berrno\\W{1,3}([a-z][a-z /]{8,40})\\W{1,4}(?:[\\w']+ ){0,3}$");
    private static final Pattern ERRNO_AND_PLACE =
            Pattern.compile("(?i)\\berror \\d{1,3} \\(([a-z /]{8,40})\\) (?:at|in) \\S+(?: [\\w']+){0,3} ?$");
    private static final Pattern GPU_BUFFER = Pattern.compile("(?i)cuMemAlloc|GPU buffer|use_(?:cuda|rocm)");
    private static final Pattern PERROR = Pattern.compile("\\w*+(?:\\(\\))?: ([A-Za-z][\\w /]{8,40})");
    private static final Pattern RECOVERS = Pattern.compile(
            "(?i)retrying|will retry|fall(?:ing)?.?back|continu(?:e|ing) anyway|ignor(?:ed|ing)|trying (?:again|with)");

    /**
     * An errno before the call's name. It must have two digits or more, because a smaller number there is usually the
     * program's own code.
     */
    private static final Pattern ERRNO_BEFORE = Pattern.compile(
            "(?i)\\b(?:status|errno|error|ret|rc)\\W{1,3}(\\d{2,3})\\W{1,3}(?:(?:error|failed) \\w+ |(?:in|on|from) )?$");

    private static final Pattern KERNEL_CALLER =
            Pattern.compile("\\b(?:isert?|ib_srpt?|nvmet?_rdma|nvme\\d+|rpcrdma|svcrdma|LNetError|smb_direct):");

    private GenericFunctionFailure() {}

    public static List<LogFormat> formats() {
        List<LogFormat> formats = new ArrayList<>();
        FUNCTIONS.forEach((call, functions) ->
                formats.add(fault(functions).call(call).decode(GenericFunctionFailure::needsFailure)));
        ACTIONS.forEach((call, actions) -> formats.add(fault(actions)
                .call(call)
                .decode(GenericFunctionFailure::needsFailure)
                .decode(GenericFunctionFailure::needsRdma)));
        formats.add(fault("fi_<tsend|trecv|tinject|sendmsg|recvmsg|writemsg|readmsg|writedata|senddata>")
                .call(VerbsCall.POST)
                .decode(GenericFunctionFailure::needsFailure));
        formats.add(fault("<memory registration|MR registration> failed")
                .call(VerbsCall.REGISTER)
                .requiresContext(ContextFilters.RDMA));
        formats.add(fault("<QP|CQ> creation failed", "CQ resize failed").call(VerbsCall.CREATE));
        formats.add(fault("<failed to|unable to> <move|change|transition|set> QP * to <RTR|RTS|INIT>")
                .call(VerbsCall.ADDRESS));
        formats.forEach(GenericFunctionFailure::withGenericDecoders);
        return formats;
    }

    /** Adds the decoders that apply to every failed call. */
    static LogFormat withGenericDecoders(LogFormat format) {
        return format.specificity(LogEvent.Specificity.GENERIC)
                .decode(GenericFunctionFailure::rejectIfRecovered)
                .decode(GenericFunctionFailure::findErrno)
                .decode(GenericFunctionFailure::addKernelCause)
                .decode(GenericFunctionFailure::addGpuCause);
    }

    private static void needsFailure(FormatMatch match) {
        String after = match.after();
        Matcher failed = FAILED_AFTER.matcher(after);
        Matcher perror = PERROR.matcher(after);
        if (failed.lookingAt()) {
            match.event().setEnd(match.event().end() + failed.end());
        } else {
            match.rejectIf(!FAILED_BEFORE.matcher(textBefore(match, 40)).find()
                    && !(perror.lookingAt() && LinuxErrno.in(perror.group(1)).isPresent()));
        }
        match.rejectIf(isSourceCode(match));
    }

    /** Whether the text looks like the source code that prints the message, with quotes or format specifiers. */
    static boolean isSourceCode(FormatMatch match) {
        return Stream.of("\\n\"", "\");", "\" <<", "%d", "%s", "%m").anyMatch(match.after()::contains);
    }

    private static void needsRdma(FormatMatch match) {
        String words = match.around(0, 0).toLowerCase(Locale.ROOT);
        boolean common = words.contains("memory")
                || words.contains("queue")
                || words.contains("create cq")
                || words.contains("allocate pd");
        match.rejectIf(common
                && !match.chunk().mentions(ContextFilters.RDMA)
                && !match.before().endsWith("Couldn't ")
                && !words.contains("region"));
    }

    /** Finds the errno. Most programs print it after the call's name, some before it, and some on the next line. */
    private static void findErrno(FormatMatch match) {
        if (match.codes().errno() == null) {
            match.event()
                    .setErrno(LinuxErrno.in(match.around(0, 0) + match.after())
                            .or(() -> firstGroup(ERRNO_BEFORE, textBefore(match, 40))
                                    .flatMap(number -> LinuxErrno.of(Long.parseLong(number))))
                            .or(() -> describedErrno(ERRNO_AHEAD, textBefore(match, 70)))
                            .or(() -> describedErrno(ERRNO_AND_PLACE, textBefore(match, 160)))
                            .or(() -> describedErrno(ERRNO_BELOW, match.next(160)))
                            .orElse(null));
        }
    }

    private static Optional<LinuxErrno> describedErrno(Pattern pattern, String text) {
        return firstGroup(pattern, text).flatMap(LinuxErrno::in);
    }

    private static Optional<String> firstGroup(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
    }

    private static void addKernelCause(FormatMatch match) {
        LinuxErrno errno = match.codes().errno();
        boolean allocates =
                match.codes().call() == VerbsCall.REGISTER || match.codes().call() == VerbsCall.CREATE;
        if (((errno == LinuxErrno.ENOMEM && match.codes().call() != VerbsCall.POST) || (errno == null && allocates))
                && KERNEL_CALLER.matcher(textBefore(match, 80)).find()) {
            match.event()
                    .addCause(
                            CandidateCause.likely(
                                    Cause.RESOURCE_LIMIT,
                                    "The caller is in the kernel, where no limit on locked memory holds: the host or the device lacked room for the size asked for."));
        }
    }

    private static void addGpuCause(FormatMatch match) {
        if (match.codes().call() == VerbsCall.REGISTER
                && match.codes().errno() == null
                && match.chunk().mentions(GPU_BUFFER)) {
            match.event()
                    .addCause(CandidateCause.likely(
                            Cause.BAD_LOCAL_BUFFER,
                            "The buffer is GPU memory, which needs a peer-memory driver or dma-buf."));
        }
    }

    /** Returns the text before the match, even across a line break. */
    private static String textBefore(FormatMatch match, int length) {
        return match.chunk()
                .slice(match.event().start() - length, match.event().start())
                .replace('\t', ' ');
    }

    /**
     * Rejects a failure that the program recovered from. Libraries probe for features, and log what did not work at a
     * low level such as INFO.
     */
    public static void rejectIfRecovered(FormatMatch match) {
        LogLevel level = match.chunk().levelAt(match.event().start());
        boolean quietly = level == LogLevel.QUIET
                || (level == LogLevel.DIAG && match.codes().call() == VerbsCall.OPEN);
        match.rejectIf(quietly || RECOVERS.matcher(match.after()).find());
    }
}
