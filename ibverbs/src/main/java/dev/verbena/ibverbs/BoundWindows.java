package dev.verbena.ibverbs;

import org.jspecify.annotations.Nullable;

/** A queue pair's windows that are bound, by key, so that a peer's invalidation is noted with no search. */
final class BoundWindows {
    private static final int BUCKETS = 256;

    private @Nullable WindowGrant[] buckets = {};

    boolean isUsed() {
        return buckets.length > 0;
    }

    void add(WindowGrant window) {
        if (!isUsed()) {
            buckets = new WindowGrant[BUCKETS];
        }
        int bucket = bucketOf(window.boundKey);
        window.nextInBucket = buckets[bucket];
        window.bound = true;
        buckets[bucket] = window;
    }

    /** Does nothing unless a window is bound under the key. */
    void remove(int key) {
        WindowGrant before = null;
        WindowGrant window = isUsed() ? buckets[bucketOf(key)] : null;
        while (window != null && window.boundKey != key) {
            before = window;
            window = window.nextInBucket;
        }
        if (window == null) {
            return;
        }
        window.bound = false;
        if (before == null) {
            buckets[bucketOf(key)] = window.nextInBucket;
        } else {
            before.nextInBucket = window.nextInBucket;
        }
    }

    private static int bucketOf(int key) {
        return (key >>> 8) % BUCKETS;
    }
}
