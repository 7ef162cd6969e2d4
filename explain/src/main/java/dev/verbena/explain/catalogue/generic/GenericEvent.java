package dev.verbena.explain.catalogue.generic;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;
import static java.util.Objects.requireNonNull;

import dev.verbena.explain.codes.IbvEventType;
import dev.verbena.explain.codes.RdmaCmEventType;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.format.LogFormat;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asynchronous events and RDMA CM events that any program reports by name, description or number. */
public final class GenericEvent {
    /** The descriptions that libibverbs and the kernel print. */
    private static final Map<IbvEventType, String> WORDS = new EnumMap<>(Map.of(
            IbvEventType.QP_FATAL, "<local work queue catastrophic error|QP fatal error>",
            IbvEventType.QP_REQ_ERR, "<invalid request local work queue error|QP request error>",
            IbvEventType.QP_ACCESS_ERR, "<local access violation work queue error|QP access error>",
            IbvEventType.PATH_MIG_ERR, "path migration <request |>error",
            IbvEventType.DEVICE_FATAL, "local catastrophic error",
            IbvEventType.SRQ_ERR, "SRQ catastrophic error",
            IbvEventType.QP_LAST_WQE_REACHED, "last WQE reached",
            IbvEventType.CLIENT_REREGISTER, "client <reregistration|reregister>",
            IbvEventType.GID_CHANGE, "GID table <change|changed>"));

    /**
     * Descriptions that other software prints too. They count only with the event's number, or after "event" or
     * "async".
     */
    private static final Map<IbvEventType, String> COMMON_WORDS = new EnumMap<>(Map.of(
            IbvEventType.CQ_ERR, "CQ error",
            IbvEventType.DEVICE_FATAL, "device fatal error",
            IbvEventType.PORT_ERR, "port error",
            IbvEventType.PORT_ACTIVE, "port active",
            IbvEventType.LID_CHANGE, "LID change",
            IbvEventType.SRQ_ERR, "SRQ error",
            IbvEventType.WQ_FATAL, "WQ fatal"));

    /** The kernel's descriptions of CM events. It prints the event's number after them. */
    private static final Map<RdmaCmEventType, String> CM_WORDS = new EnumMap<>(Map.of(
            RdmaCmEventType.ADDR_ERROR, "address error",
            RdmaCmEventType.ROUTE_ERROR, "route error",
            RdmaCmEventType.CONNECT_ERROR, "connect error",
            RdmaCmEventType.UNREACHABLE, "unreachable",
            RdmaCmEventType.REJECTED, "rejected"));

    private static final Pattern EVENT = Pattern.compile("(?i)(?:event|async)(?:\\W{1,4}\\w{1,20}){0,3}\\W{0,5}$");
    private static final Pattern OF_CM = Pattern.compile("(?i)rdma.?cm");
    private static final Pattern OUTCOME =
            Pattern.compile("(?i)\\b(?:status|error|err|reason)\\W{1,3}?(-?)(\\d{1,3})\\b");

    private GenericEvent() {}

    public static List<LogFormat> formats() {
        List<LogFormat> formats = new ArrayList<>();
        for (IbvEventType event : IbvEventType.values()) {
            formats.add(event(event, "EVENT_" + event.name()));
        }
        WORDS.forEach((event, words) -> formats.add(event(event, words)));
        COMMON_WORDS.forEach((event, words) -> formats.add(event(event, words).decode(GenericEvent::needsEvent)));
        for (RdmaCmEventType cm : RdmaCmEventType.values()) {
            LogFormat format =
                    connection(fault("CM_EVENT_" + cm.name()).cmEvent(cm)).decode(ContextFilters::rejectMention);
            formats.add(cm.isFault() ? format : format.notInPrefilter());
        }
        CM_WORDS.forEach((cm, words) -> formats.add(connection(fault(words + " (" + cm.code + ")", "CM event: " + words)
                        .cmEvent(cm))
                .requiresContext(ContextFilters.RDMA)
                .decode(ContextFilters::rejectMention)));
        formats.add(prefilterKeywords("event: port error", "port error (10)"));
        formats.add(connection(fault("<CM|CMA> event <|type >{cm}", "CM error event {cm}"))
                .requiresContext(ContextFilters.RDMA));
        formats.add(connection(fault("<unexpected|wrong> event {cm}"))
                .decode(match ->
                        match.rejectIf(!OF_CM.matcher(match.around(60, 60)).find())));
        formats.add(fault("async event <|type >{event}", "async <QP|CQ> event type {event}")
                .specificity(LogEvent.Specificity.BARE_NUMBER)
                .requiresContext(ContextFilters.RDMA));
        formats.add(fault("CQ overrun", "completion queue <overrun|overflow>")
                .asyncEvent(IbvEventType.CQ_ERR)
                .specificity(LogEvent.Specificity.GENERIC)
                .decode(ContextFilters::rejectMention)
                .decode(match -> match.rejectIf(match.before().matches(".*(?:lead to|avoid|prevent|cause) (?:a )?")))
                .requiresContext(ContextFilters.RDMA));
        return formats;
    }

    private static LogFormat event(IbvEventType event, String spelling) {
        LogFormat format = fault(spelling)
                .asyncEvent(event)
                .specificity(LogEvent.Specificity.GENERIC)
                .decode(ContextFilters::rejectMention);
        return event.isFault() ? format : format.notInPrefilter();
    }

    private static void needsEvent(FormatMatch match) {
        boolean numbered =
                match.next(6).contains("(" + requireNonNull(match.codes().asyncEvent()).code + ")");
        match.rejectIf(!numbered
                && !(EVENT.matcher(match.before()).find()
                        && (match.before().contains("sync") || match.chunk().mentions(ContextFilters.RDMA))));
    }

    private static LogFormat connection(LogFormat format) {
        return format.specificity(LogEvent.Specificity.GENERIC).decode(match -> {
            Matcher outcome = OUTCOME.matcher(match.after());
            if (outcome.find() && outcome.start() < 60) {
                match.setCmEventStatus(!outcome.group(1).isEmpty(), Long.parseLong(outcome.group(2)));
            }
        });
    }
}
