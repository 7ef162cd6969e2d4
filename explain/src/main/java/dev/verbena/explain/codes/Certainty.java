package dev.verbena.explain.codes;

/** How strongly a log supports a cause, strongest first. The API reports it as a {@code Confidence}. */
public enum Certainty {
    CERTAIN,
    LIKELY,
    POSSIBLE
}
