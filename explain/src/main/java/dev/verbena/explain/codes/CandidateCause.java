package dev.verbena.explain.codes;

import dev.verbena.verbs.Cause;

/**
 * A cause that could explain a fault. The API reports it as a {@code Suspect}.
 *
 * @param why the evidence, in whole sentences
 */
public record CandidateCause(Cause cause, Certainty certainty, String why) {
    public static CandidateCause certain(Cause cause, String why) {
        return new CandidateCause(cause, Certainty.CERTAIN, why);
    }

    public static CandidateCause likely(Cause cause, String why) {
        return new CandidateCause(cause, Certainty.LIKELY, why);
    }

    public static CandidateCause possible(Cause cause, String why) {
        return new CandidateCause(cause, Certainty.POSSIBLE, why);
    }
}
