package dev.verbena.soft.loop;

/**
 * Divides a group's posts into bursts, and predicts whether the program will poll as soon as a burst is over. A burst
 * is a run of posts with no poll and no pause between them.
 */
final class BurstDetector {
    /** A burst of fewer posts gains too little from being held back, so it predicts nothing. */
    static final int LONG_BURST = 8;

    /** About the cost of a system call that sends. A longer pause between two posts ends a burst. */
    private static final long PAUSE_NANOS = 4_000;

    /** A poll this soon after a burst would have sent its held posts in good time. */
    private static final long PROMPT_NANOS = 20_000;

    /** Held posts were late if the program left them for this long. */
    static final long LATE_NANOS = 100_000;

    private static final int MOST_PENALTY = 1024;

    /** Holding so many posts saves about the time that one late burst loses. */
    private static final int POSTS_TO_HALVE_PENALTY = 256;

    private final ProgressGroup group;
    private long burst;
    private long posts;
    private long lastPost;

    /** Whether {@link #lastPost} belongs to this burst. The clock is not read between lone posts. */
    private boolean timed;

    private boolean followsLongBurst;

    /** How many more long bursts must end in a prompt poll before posts are held. */
    private int pollsNeeded = 1;

    /** What {@link #pollsNeeded} became when posts were last late. It shrinks while they are sent in time. */
    private int penalty;

    private long timelyPosts;

    BurstDetector(ProgressGroup group) {
        this.group = group;
    }

    /** The number of the current burst. */
    long burst() {
        return burst;
    }

    long lastPost() {
        return lastPost;
    }

    /** Whether the pause after this burst's first post is measured. If not, that post may have been a lone one. */
    boolean timesFirstPause() {
        return followsLongBurst;
    }

    boolean expectsPoll() {
        return pollsNeeded == 0;
    }

    /** Counts a post, which begins a new burst if it follows a pause. */
    void onPost(boolean postsAreHeld) {
        if (timed) {
            long now = group.now();
            if (now - lastPost > PAUSE_NANOS) {
                endBurst(now, false, postsAreHeld);
            } else {
                lastPost = now;
            }
        }
        posts++;
    }

    /** The time that a system call took is no pause. */
    void onTransmitted() {
        if (posts > 1 || followsLongBurst) {
            startPause();
        }
    }

    /** The pause before the next post is measured from now. */
    void startPause() {
        lastPost = group.now();
        timed = true;
    }

    void onPoll(long now, boolean postsAreHeld) {
        if (posts > 0) {
            endBurst(now, true, postsAreHeld);
        }
    }

    /** The group's thread has found posts that are still held. */
    void onTimer() {
        long now = group.now();
        if (now - lastPost > LATE_NANOS) {
            endBurst(now, false, true);
        }
    }

    private void endBurst(long now, boolean polled, boolean postsAreHeld) {
        long pause = now - lastPost;
        // A program that posts again while posts are held was not waiting for them. Often it was only preempted.
        boolean resumed = postsAreHeld && !polled;
        if (postsAreHeld && pause > LATE_NANOS) {
            penalty = Math.clamp(2L * penalty, 1, MOST_PENALTY);
            pollsNeeded = penalty;
            timelyPosts = 0;
        } else if (posts >= LONG_BURST && pause > PROMPT_NANOS && !resumed) {
            pollsNeeded = Math.max(1, pollsNeeded);
        } else if (posts >= LONG_BURST && polled) {
            if (pollsNeeded > 0) {
                pollsNeeded--;
            } else {
                reducePenalty();
            }
        }
        burst++;
        followsLongBurst = posts >= LONG_BURST;
        posts = 0;
        timed = false;
    }

    private void reducePenalty() {
        timelyPosts += posts;
        if (timelyPosts >= POSTS_TO_HALVE_PENALTY) {
            timelyPosts = 0;
            penalty /= 2;
        }
    }
}
