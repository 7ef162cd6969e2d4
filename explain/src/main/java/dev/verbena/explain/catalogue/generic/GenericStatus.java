package dev.verbena.explain.catalogue.generic;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;
import static java.util.Objects.requireNonNull;

import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A completion status that any program reports by name, by the description from libibverbs or the kernel, or by number.
 */
public final class GenericStatus {
    private static final Map<Status, String> WORDS = new EnumMap<>(Map.ofEntries(
            Map.entry(Status.LOC_LEN_ERR, "local length <error|err>"),
            Map.entry(Status.LOC_QP_OP_ERR, "local <QP|queue pair> <operation|op> <error|err>"),
            Map.entry(Status.LOC_EEC_OP_ERR, "local EE context operation error"),
            Map.entry(Status.LOC_PROT_ERR, "local protection <error|err|fault>"),
            Map.entry(
                    Status.WR_FLUSH_ERR,
                    "<Work Request Flushed Error|work request flushed|work request flush error|WR flushed|WR flush error>"),
            Map.entry(Status.MW_BIND_ERR, "memory <management operation|bind operation|window bind> error"),
            Map.entry(Status.REM_INV_REQ_ERR, "remote invalid request< error|>"),
            Map.entry(Status.RETRY_EXC_ERR, "transport retry <counter|count> exceeded"),
            Map.entry(
                    Status.RNR_RETRY_EXC_ERR,
                    "<RNR|receiver not ready|receive-no-ready> retry <counter |count |>exceeded"),
            Map.entry(Status.LOC_RDD_VIOL_ERR, "local RDD violation error"),
            Map.entry(Status.REM_INV_RD_REQ_ERR, "remote invalid RD request"),
            Map.entry(Status.INV_EECN_ERR, "invalid EE context number"),
            Map.entry(Status.INV_EEC_STATE_ERR, "invalid EE context state")));

    /** Descriptions that software unrelated to RDMA prints too. */
    private static final Map<Status, String> COMMON_WORDS = new EnumMap<>(Map.of(
            Status.BAD_RESP_ERR, "bad response error",
            Status.LOC_ACCESS_ERR, "local access error",
            Status.REM_ACCESS_ERR, "remote access <error|err>",
            Status.REM_OP_ERR, "remote <operation|op> error",
            Status.RETRY_EXC_ERR, "retry <counter exceeded|exceeded error>",
            Status.RESP_TIMEOUT_ERR, "response timeout error"));

    /** Descriptions that count only if the status's number follows them. */
    private static final Map<Status, String> VAGUE_WORDS = new EnumMap<>(Map.of(
            Status.REM_ABORT_ERR, "<aborted error|operation aborted>",
            Status.FATAL_ERR, "fatal error",
            Status.GENERAL_ERR, "general error",
            Status.LOC_QP_OP_ERR, "QP operation error"));

    private static final Pattern WORK_COMPLETION = Pattern.compile(
            "(?i)(?<![a-z])(?:wce?(?![a-z]|_(?!stat|err|op)[a-z])|wr.?id|work.?(?:completion|request)|vend(?:or)?.?(?:err|synd)|ibv.poll|poll.?cq|qp.?num)");
    private static final Pattern COMPLETION = Pattern.compile("(?i)(?<![a-z])(?:cqe?(?![a-z])|completion(?! queue))");
    private static final Pattern ANNOUNCED =
            Pattern.compile("(?i)\\b(?:cqe?|completion)(?:\\W{1,3}[a-z]+){0,3}\\W{1,3}$");
    private static final Pattern REQUEST =
            Pattern.compile("(?i)[lr]key|opcode|wr.?id|\\bwc\\b|work (?:completion|request)");
    private static final Pattern HEADING = Pattern.compile("(?i):(?: [a-z]+){3}");
    private static final Pattern FAILURE = Pattern.compile("(?i)fail|err|bad|unexpected|wrong");
    private static final Pattern OTHER_STATUS = Pattern.compile(
            "(?i)(?<![a-z])(?:exit|nvme|port|link|cmd|command|scsi|http|job|task|mad|comp|event|qp|ep|conn|request)\\W{0,2}_?$");
    private static final List<String> OTHER_SOFTWARE = List.of("CM_EVENT", "xhci", "pcie", "PCIe", "AER", "nvme nvme");

    private GenericStatus() {}

    public static List<LogFormat> formats() {
        List<LogFormat> formats = new ArrayList<>();
        for (Status status : EnumSet.complementOf(EnumSet.of(Status.SUCCESS))) {
            formats.add(named(
                    status,
                    (status.name().length() < 12 && status != Status.LOC_LEN_ERR && status != Status.REM_OP_ERR
                                    ? "WC_"
                                    : "")
                            + status.name()));
        }
        WORDS.forEach((status, words) -> formats.add(named(status, words).decode(GenericStatus::markTitle)));
        COMMON_WORDS.forEach((status, words) -> formats.add(
                named(status, words).decode(GenericStatus::needsRdma).decode(GenericStatus::markTitle)));
        VAGUE_WORDS.forEach((status, words) ->
                formats.add(named(status, words + " (" + status.code() + ")").decode(GenericStatus::needsCompletion)));
        formats.add(named(Status.GENERAL_ERR, "general error")
                .notInPrefilter()
                .requiresContext(ContextFilters.RDMA)
                .decode(match -> match.rejectIf(!REQUEST.matcher(match.before()).find())));
        formats.add(fault("status <|is |was |of |code |number |value >{status}")
                .notInPrefilter()
                .specificity(LogEvent.Specificity.BARE_NUMBER)
                .decode(GenericStatus::needsCompletion));
        formats.add(fault("<completion|CQE|WC> <with error|error|failed with error|failed with> <|code >{status}")
                .specificity(LogEvent.Specificity.BARE_NUMBER)
                .decode(match -> match.rejectIf(match.around(0, 0).contains("-")))
                .decode(GenericStatus::needsRdma));
        // A failed assertion names the expected status, and gives the actual one as a number.
        formats.add(fault("WC_SUCCESS {status} vs", "WC_SUCCESS 0 vs {status}", "not IBV_WC_SUCCESS {status}")
                .specificity(LogEvent.Specificity.GENERIC));
        formats.add(fault("completion with status {status}", "error <|code >{status} <|and |with >vendor <err|error>")
                .specificity(LogEvent.Specificity.BARE_NUMBER)
                .decode(match -> match.rejectIf(match.around(0, 0).contains("-")))
                .decode(GenericStatus::needsRdma));
        formats.add(named(Status.RETRY_EXC_ERR, "completion status <is |>retry exceeded"));
        formats.add(prefilterKeywords(
                "<wc|cqe|completion> status",
                "<work|bad|failed> completion",
                "completion <with|fail>",
                "poll cq fail",
                "bad wc",
                "wr_id"));
        return formats;
    }

    private static LogFormat named(Status status, String spelling) {
        return fault(spelling)
                .status(status)
                .specificity(LogEvent.Specificity.GENERIC)
                .decode(ContextFilters::rejectMention);
    }

    private static void needsRdma(FormatMatch match) {
        boolean numbered = match.next(6)
                .contains("(" + requireNonNull(match.codes().status()).code() + ")");
        // If a colon and ordinary words follow, the phrase is probably the heading of a message about something else.
        String message = match.before() + match.after();
        match.rejectIf(HEADING.matcher(match.after()).lookingAt()
                && !ContextFilters.RDMA.matcher(message).find()
                && !COMPLETION.matcher(message).find());
        match.rejectIf(!numbered
                && !match.chunk().mentions(ContextFilters.RDMA)
                && !WORK_COMPLETION.matcher(match.around(80, 80)).find()
                && (match.event().specificity() == LogEvent.Specificity.BARE_NUMBER
                        || !ANNOUNCED.matcher(match.before()).find()));
    }

    /**
     * Rejects a numeric status unless the text around it is about a work completion, since all kinds of software print
     * a status.
     */
    private static void needsCompletion(FormatMatch match) {
        String before = match.before();
        String near = before.substring(Math.max(0, before.length() - 90));
        String message = near + match.around(0, Math.min(90, match.after().length()));
        // A status on a line of its own may be one field of a struct that is printed one field per line.
        boolean alone = match.after().length() < 2 && !near.matches(".*[a-z] ?");
        boolean ofVerbs =
                WORK_COMPLETION.matcher(alone ? match.around(70, 12) : message).find()
                        || (COMPLETION.matcher(message).find()
                                && FAILURE.matcher(message).find()
                                && match.chunk().mentions(ContextFilters.RDMA));
        match.rejectIf(!ofVerbs
                || match.around(0, 0).matches(".*-\\d+")
                || ((OTHER_STATUS
                                        .matcher(near)
                                        .region(Math.max(0, near.length() - 10), near.length())
                                        .find()
                                || OTHER_SOFTWARE.stream().anyMatch(near::contains))
                        && !near.matches("(?i).*work request\\W*")));
    }

    private static void markTitle(FormatMatch match) {
        String line = match.chunk()
                .rows()
                .get(match.chunk().rowAt(match.event().start()))
                .text();
        match.event().setTitle(line.length() < 100 && line.chars().noneMatch(Character::isDigit));
    }
}
