package dev.verbena.acceptance.wire;

import java.util.List;

/** What one process does in a case. */
record Part(boolean requests, boolean calls) {
    static final List<Part> ALL =
            List.of(new Part(true, true), new Part(true, false), new Part(false, true), new Part(false, false));

    Part opposite() {
        return new Part(!requests, !calls);
    }

    @Override
    public String toString() {
        return (calls ? "calls" : "listens") + " and " + (requests ? "requests" : "responds");
    }
}
