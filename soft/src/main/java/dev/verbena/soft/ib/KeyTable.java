package dev.verbena.soft.ib;

import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.verbs.support.Failures;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A device's regions and windows by key. As on an adapter, a key is an index of 24 bits and a byte that a bind may
 * change. Both are random, so that a stale or guessed key is unlikely to name anything.
 */
final class KeyTable {
    /** A region or a window. */
    sealed interface Entry permits IbMr, IbMw {
        int rkey();
    }

    private static final int REMEMBERED = 256;

    private record Removed(int key, String fact) {}

    private final RandomKeys random;
    private final ArrayDeque<Removed> recentlyRemoved = new ArrayDeque<>();
    private @Nullable Entry[] slots = new Entry[64];
    private int count;

    KeyTable(RandomKeys random) {
        this.random = random;
    }

    /** A key for the next {@link #add}. */
    int newKey() throws IbException {
        if (count == IbDevice.MAX_MR) {
            throw new IbException(IbException.ENOMEM, "The device allows " + count + " regions and windows.");
        }
        if (2 * (count + 1) > slots.length) {
            grow();
        }
        int key;
        do {
            key = random.next();
            // Programs use 0 and -1 for "no key".
        } while (indexOf(key) == 0 || indexOf(key) == indexOf(-1) || slots[slotOf(key)] != null);
        return key;
    }

    private void grow() {
        @Nullable Entry[] old = slots;
        slots = new Entry[2 * old.length];
        for (Entry entry : old) {
            if (entry != null) {
                slots[slotOf(entry.rkey())] = entry;
            }
        }
    }

    void add(Entry entry) {
        slots[slotOf(entry.rkey())] = entry;
        count++;
    }

    /** {@code fact} says what became of it, for whoever still uses its key. */
    void remove(Entry entry, String fact) {
        slots[slotOf(entry.rkey())] = null;
        count--;
        if (recentlyRemoved.size() == REMEMBERED) {
            recentlyRemoved.removeFirst();
        }
        recentlyRemoved.addLast(new Removed(entry.rkey(), fact));
    }

    @Nullable
    Entry find(int key) {
        Entry entry = slots[slotOf(key)];
        return entry != null && entry.rkey() == key ? entry : null;
    }

    /** The window with the key's index, whatever its low byte is now. */
    @Nullable
    IbMw findWindow(int key) {
        return slots[slotOf(key)] instanceof IbMw window && indexOf(window.rkey()) == indexOf(key) ? window : null;
    }

    /** Says what became of a key that {@link #find} does not know. */
    String explainMissing(int key) {
        IbMw window = findWindow(key);
        if (window != null) {
            return "The memory window's key is now " + Failures.key(window.rkey()) + ".";
        }
        return recentlyRemoved.stream()
                .filter(removed -> removed.key() == key)
                .map(Removed::fact)
                .findFirst()
                .orElse("No region has key " + Failures.key(key) + ".");
    }

    private static int indexOf(int key) {
        return key >>> Byte.SIZE;
    }

    private int slotOf(int key) {
        return indexOf(key) & (slots.length - 1);
    }
}
