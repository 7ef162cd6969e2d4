package dev.verbena.soft.engine;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.HeldPosts;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.spi.WorkRequest;

/** Tells a queue pair's transport of each post, at once or together with the posts right behind it. */
final class Doorbell implements HeldPosts.Sender {
    private static final int MAX_FLAG_BYTES = 8;
    private static final long NOT_TO_BE_HELD = -1;

    private final SoftQueuePair queuePair;
    private final SendQueue sends;
    private final HeldPosts heldPosts;
    private long burst;
    private long postsInBurst;
    private boolean streaming;
    private boolean holding;

    Doorbell(SoftQueuePair queuePair) {
        this.queuePair = queuePair;
        sends = queuePair.sends();
        heldPosts = queuePair.group().heldPosts();
    }

    /** The requests from this number on have just been posted. */
    void ring(long first) {
        if (!heldPosts.isEnabled()) {
            transmit();
            return;
        }
        countPost(first);
        if ((streaming || postsInBurst > heldPosts.leadingPosts()) && tryToHold(first)) {
            return;
        }
        // What other queue pairs hold goes first, since this post may be the news that they have sent it.
        boolean sentWithHeld = holding;
        heldPosts.send();
        if (!sentWithHeld) {
            transmit();
        }
        heldPosts.onTransmitted();
    }

    /**
     * A program that keeps its send queue full polls for a few completions and posts as many requests. Its bursts are
     * one stream, and need no leading posts: it has more completions to take, so it will poll again.
     */
    private void countPost(long first) {
        long current = heldPosts.onPost();
        if (current != burst) {
            streaming = postsInBurst >= HeldPosts.LONG_BURST
                    && sends.hasUnpolledSignalled(first, HeldPosts.LONG_BURST)
                    && heldPosts.continuesStream(burst);
            burst = current;
            postsInBurst = 0;
        }
        postsInBurst++;
    }

    private boolean tryToHold(long first) {
        // No post can join those of a full queue.
        long payload = sends.room() == 0 ? NOT_TO_BE_HELD : payloadFrom(first);
        if (payload == NOT_TO_BE_HELD || !heldPosts.mayHold(payload)) {
            return false;
        }
        if (!holding) {
            holding = true;
            heldPosts.add(this);
        }
        heldPosts.hold(payload);
        queuePair.counters().increment(Counter.POSTS_HELD);
        return true;
    }

    private long payloadFrom(long first) {
        long payload = 0;
        for (long number = first; number < sends.posted(); number++) {
            WorkRequest request = sends.get(number);
            if (usesWindowOrAddressHandle(request) || isFlag(request, sends.get(number - 1))) {
                return NOT_TO_BE_HELD;
            }
            payload += request.length;
        }
        return payload;
    }

    /** The program may close either right after the post, and that does not send what is held. */
    private static boolean usesWindowOrAddressHandle(WorkRequest request) {
        return request.opcode == Opcode.GRANT || request.opcode == Opcode.REVOKE || request.route != null;
    }

    /** A tiny Write behind a longer request tells a peer that watches memory. The program may do the same next. */
    private static boolean isFlag(WorkRequest request, WorkRequest before) {
        return request.length <= MAX_FLAG_BYTES && request.length < before.length && request.opcode == Opcode.WRITE;
    }

    @Override
    public void sendHeld() {
        holding = false;
        transmit();
    }

    private void transmit() {
        QueuePairTransport transport = queuePair.transport();
        if (transport != null) {
            transport.transmit();
        }
    }
}
