package dev.verbena.verbs.spi;

import java.util.Arrays;

/** The completions that one poll took. */
public final class CompletionList {
    private final Completion[] completions;
    private int size;

    public CompletionList(int capacity) {
        completions = new Completion[capacity];
        Arrays.setAll(completions, _ -> new Completion());
    }

    public int size() {
        return size;
    }

    public int room() {
        return completions.length - size;
    }

    public Completion get(int index) {
        return completions[index];
    }

    /** The next slot, of which the caller sets every field. */
    public Completion add() {
        return completions[size++];
    }

    public void clear() {
        size = 0;
    }
}
