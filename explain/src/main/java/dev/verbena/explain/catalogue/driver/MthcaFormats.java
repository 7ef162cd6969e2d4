package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;

import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** mthca (rdma-core providers/mthca/cq.c). */
public final class MthcaFormats {
    private static final Pattern CODES = Pattern.compile("\\[10\\]\\s([0-9a-f]{2})([0-9a-f]{2})[0-9a-f]{4}");

    private MthcaFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("local QP operation err (QPN {qpn:x}, WQE @ {WQE address:x}, CQN {CQ:x}, index {})")
                        .status(Status.LOC_QP_OP_ERR)
                        .decode(MthcaFormats::dump),
                fault("<SQ|RQ> {qpn:x} full ({} head, {} tail, {Depth} max, {} nreq)")
                        .notInPrefilter()
                        .summary("a work queue was full")
                        .certain(Cause.QUEUE_OVERRUN, "More requests were posted than the queue holds."),
                prefilterKeywords("0 nreq"));
    }

    /** The syndrome comes first and the vendor's code second, the reverse of mlx4. */
    private static void dump(FormatMatch match) {
        Matcher codes = CODES.matcher(match.next(500));
        if (codes.find()) {
            match.event().setVendorError(Numbers.parseHex(codes.group(2)));
            match.event().setDumpEnd(match.event().end() + codes.end());
        }
    }
}
