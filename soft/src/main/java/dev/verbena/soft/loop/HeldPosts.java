package dev.verbena.soft.loop;

import java.util.ArrayList;
import java.util.List;

/**
 * The posts that a group holds back, so that those of a burst share a system call.
 *
 * <p>Posts are held only while the program has been polling right after its bursts. A poll or a wait in the group sends
 * them, and so does a post that is not held. If the program does none of these, a timer sends them, and then nothing is
 * held for a number of bursts that doubles each time.
 */
public final class HeldPosts {
    /** A queue pair's fewest posts in one burst for {@link #continuesStream}. */
    public static final int LONG_BURST = BurstDetector.LONG_BURST;

    /** Beyond this the copy costs more than the system call, and the peer should have something to work on. */
    private static final long MAX_BYTES = 64 * 1024;

    /** How long a burst that goes on may keep its oldest post waiting. */
    private static final long MAX_AGE_NANOS = 50_000;

    /** A send queue with posts that its transport has not been told of. */
    public interface Sender {
        void sendHeld();
    }

    private final ProgressGroup group;
    private final BurstDetector bursts;
    private final Timer timer;
    private final List<Sender> senders = new ArrayList<>();
    private boolean enabled = true;
    private long bytes;
    private long heldSince;

    HeldPosts(ProgressGroup group) {
        this.group = group;
        bursts = new BurstDetector(group);
        timer = group.newTimer(this::onTimer);
    }

    /** Has every post sent at once. A group whose network sends without a system call does this before it is used. */
    public void disable() {
        enabled = false;
    }

    public boolean isEnabled() {
        return enabled;
    }

    /** Without the lock, this still sees the posts that happened before the call. */
    public boolean isEmpty() {
        return senders.isEmpty();
    }

    /** Counts a post, and returns the number of its burst. {@link #hold} or {@link #onTransmitted} must follow. */
    public long onPost() {
        bursts.onPost(!isEmpty());
        return bursts.burst();
    }

    /** Whether the current burst comes right behind the one with this number. */
    public boolean continuesStream(long earlierBurst) {
        return bursts.burst() == earlierBurst + 1 && group.now() - bursts.lastPost() <= BurstDetector.LATE_NANOS;
    }

    /**
     * How many of a queue pair's posts in this burst are sent at once: a pair, such as a Write and its flag, and one
     * more if the burst may have begun with a lone post.
     */
    public int leadingPosts() {
        return bursts.timesFirstPause() ? 2 : 3;
    }

    /** Whether a post with this much payload may be held. */
    public boolean mayHold(long payload) {
        return bursts.expectsPoll()
                && bytes + payload < MAX_BYTES
                && (isEmpty() || bursts.lastPost() - heldSince < MAX_AGE_NANOS);
    }

    /** Holds a post back. Its sender must have been {@linkplain #add added}. */
    public void hold(long payload) {
        bytes += payload;
        if (!timer.isArmed()) {
            // It is due at once, but runs only when the group's thread gets to it.
            timer.armIn(0);
            group.onPostsHeld();
            // Waking that thread may have taken longer than a pause.
            bursts.startPause();
            heldSince = bursts.lastPost();
        }
    }

    /** Has the sender called once, at the next {@link #send}. */
    public void add(Sender sender) {
        senders.add(sender);
    }

    /** A post has been sent at once. */
    public void onTransmitted() {
        bursts.onTransmitted();
    }

    /** The program polls or is about to wait, which ends the burst and sends what is held. */
    public void onPoll(long now) {
        bursts.onPoll(now, !isEmpty());
        send();
    }

    private void onTimer() {
        bursts.onTimer();
        send();
    }

    /** Sends whatever is held, in the order in which the senders began to hold. */
    public void send() {
        if (isEmpty()) {
            return;
        }
        for (int index = 0; index < senders.size(); index++) {
            senders.get(index).sendHeld();
        }
        senders.clear();
        bytes = 0;
        timer.cancel();
    }
}
