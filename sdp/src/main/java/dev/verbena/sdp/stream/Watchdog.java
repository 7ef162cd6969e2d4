package dev.verbena.sdp.stream;

import dev.verbena.verbs.Cause;

/** The slow timers of a connection: it probes a silent peer, and gives up on one that holds up the end. */
final class Watchdog {
    private final Conversation conversation;
    private Settings settings;
    private long lastProgress = System.nanoTime();
    private long messagesHeard;
    private long bytesGone;
    private boolean wasClosed;
    private boolean wasResetting;

    Watchdog(Conversation conversation, Settings settings) {
        this.conversation = conversation;
        this.settings = settings;
    }

    void configure(Settings settings) {
        this.settings = settings;
    }

    /**
     * Called once in each probe interval.
     *
     * @param awaited whether a thread is waiting for the peer
     */
    void check(long now, boolean awaited) {
        conversation.inbox.showProgress();
        // On iWARP, TCP tells of a process that has died. Elsewhere only a request that gets no answer may.
        boolean wanted = settings.keepAlive() || (awaited && !conversation.messenger.endpoint.isIwarp());
        if (wanted && messagesHeard == conversation.messagesHeard()) {
            conversation.probe();
        }
        messagesHeard = conversation.messagesHeard();

        if (!wasClosed || bytesGone != conversation.outbox.bytesGone()) {
            lastProgress = now;
        }
        wasClosed = conversation.isClosed();
        bytesGone = conversation.outbox.bytesGone();
        if (wasResetting || now - lastProgress >= settings.closeTimeout().toNanos()) {
            conversation.end(
                    conversation.failure(Cause.TIMED_OUT, "This side closed it, and the peer did not follow."));
        }
        wasResetting = conversation.failure() != null;
    }
}
