package dev.verbena.explain.analysis;

import dev.verbena.explain.Moment;
import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.Certainty;
import dev.verbena.explain.codes.FaultCodes;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.codes.VendorCode;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.verbs.Cause;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Ranks the causes of an incident. */
final class CauseRanking {
    private static final Set<Cause> LIMITS = Set.of(Cause.MEMLOCK_LIMIT, Cause.RESOURCE_LIMIT);
    private static final int MAX_CAUSES = 4;

    private CauseRanking() {}

    static List<CandidateCause> of(ClassifiedIncident incident) {
        // The cause of a failed call or connection depends on its errno or reject reason, which may be on another line.
        boolean needsErrno = !incident.firstFault().hasOwnCauses()
                && incident.firstFault().codes().status() == null
                && incident.firstFault().codes().asyncEvent() == null;
        List<CandidateCause> merged = needsErrno ? incident.codes().causes() : List.of();
        List<CandidateCause> ranked =
                new ArrayList<>(merged.isEmpty() ? incident.firstFault().causes() : merged);
        for (LogEvent other : incident.kinds().keySet()) {
            boolean reportsFault = incident.faultReports().contains(other);
            if (other.equals(incident.firstFault())
                    || other.causes().isEmpty()
                    || (!reportsFault && incident.kinds().get(other) != Moment.Kind.BEFORE)) {
                continue;
            }
            CandidateCause offered = other.causes().getFirst();
            CandidateCause best = ranked.getFirst();
            boolean surer = offered.certainty().compareTo(best.certainty()) < 0;
            if (surer
                    && ((LIMITS.contains(best.cause()) && LIMITS.contains(offered.cause()))
                            || (reportsFault
                                    && best.certainty() == Certainty.POSSIBLE
                                    && other.role() == EventRole.FAULT))) {
                ranked.addFirst(offered);
            } else if (reportsFault && other.role() == EventRole.FAULT && other.hasOwnCauses()) {
                ranked.add(CandidateCause.possible(offered.cause(), offered.why()));
            }
        }
        return refine(incident.codes(), ranked);
    }

    /**
     * Puts the cause that the vendor code names first, unless another is certain. Removes duplicates, and lowers all
     * causes but the first to "possible".
     */
    static List<CandidateCause> refine(FaultCodes codes, List<CandidateCause> causes) {
        Map<Cause, CandidateCause> ranked = new LinkedHashMap<>();
        VendorCode code = codes.vendorError() == null
                ? null
                : VendorCode.of(codes.vendorError(), codes.status()).orElse(null);
        Cause named = code == null ? null : code.cause();
        if (code != null
                && named != null
                && causes.stream().noneMatch(candidate -> candidate.certainty() == Certainty.CERTAIN)) {
            ranked.put(
                    named,
                    CandidateCause.likely(
                            named, "Vendor code " + Numbers.hex(code.code()) + " on " + code.describe() + "."));
        }
        for (CandidateCause candidate : causes) {
            ranked.putIfAbsent(
                    candidate.cause(),
                    ranked.isEmpty() ? candidate : CandidateCause.possible(candidate.cause(), candidate.why()));
        }
        return ranked.values().stream().limit(MAX_CAUSES).toList();
    }
}
