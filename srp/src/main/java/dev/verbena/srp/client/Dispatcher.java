package dev.verbena.srp.client;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.wire.BadIu;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.support.Recordings;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes the backlog to whichever channel is logged in, and takes it back from one that is lost. Guarded by the session. */
final class Dispatcher implements Channel.Outcomes {
    private final InitiatorOptions options;
    private final boolean canFailOver;
    private final Poller poller;
    private final Runnable alertSupervisor;
    private final Tally tally = new Tally();
    private final Backlog backlog;
    private final List<Link> retired = new ArrayList<>();

    private @Nullable Channel channel;
    private Escalation escalation;
    private TargetAddress address;

    /** Whether the channel has been shown to lead to the same disks. */
    private boolean trusted = true;

    private @Nullable Failure loss;
    private @Nullable Failure givenUp;
    private long lastSend = System.nanoTime();

    Dispatcher(InitiatorOptions options, Channel first, boolean canFailOver, Poller poller, Runnable alertSupervisor) {
        this.poller = poller;
        this.options = options;
        this.canFailOver = canFailOver;
        this.alertSupervisor = alertSupervisor;
        backlog = new Backlog(options, tally);
        channel = first;
        poller.setQueue(first.link.queue);
        escalation = new Escalation(first, options, tally, canFailOver);
        address = first.address;
    }

    static String initiatorOf(TargetAddress target) {
        return "SRP initiator of " + Channel.place(target);
    }

    Backlog backlog() {
        return backlog;
    }

    @Nullable
    Channel channel() {
        return channel;
    }

    TargetAddress address() {
        return address;
    }

    Map<String, Long> counters() {
        return tally.toMap();
    }

    /** Takes the requests out of the list. */
    void submit(ArrayDeque<Request> requests) {
        for (Request request = requests.poll(); request != null; request = requests.poll()) {
            backlog.add(request);
        }
        if (channel != null) {
            send(channel);
        } else if (givenUp != null) {
            backlog.failWaiting(givenUp);
        } else {
            // They were for the login that is lost, and their sender is the one to make the next.
            backlog.failProbes(requireNonNull(loss));
        }
    }

    private void send(Channel current) {
        try {
            long now = backlog.isEmpty() ? 0 : System.nanoTime();
            for (Request request; current.canSend() && (request = backlog.next(!trusted)) != null; ) {
                send(current, request, now);
            }
            current.ring();
        } catch (RdmaException e) {
            lose(current, e.failure());
        } catch (RuntimeException | Error e) {
            lose(current, unexpected(current, e));
        }
    }

    private void send(Channel current, Request request, long now) throws RdmaException {
        boolean prepared = false;
        try {
            current.prepare(request);
            prepared = true;
            current.send(request, now);
        } catch (RdmaException | RuntimeException | Error e) {
            Failure reason = e instanceof RdmaException failed ? failed.failure() : unexpected(current, e);
            request.fail(reason, "It was not sent.");
            backlog.finish(request);
            if (prepared) {
                throw reason.toException();
            }
            return;
        }
        request.firstSent = request.wasSent ? request.firstSent : now;
        request.wasSent = true;
        lastSend = now;
    }

    private static Failure unexpected(Channel channel, Throwable error) {
        String summary = "The channel to " + Channel.place(channel.address) + " cannot be used";
        return UnexpectedErrors.toFailure(summary, error, channel.link.queuePair);
    }

    /** Takes completions of the current channel. */
    void handle(Completions completions) {
        Channel polled = requireNonNull(channel);
        try {
            polled.handle(completions, this);
            send(polled);
        } catch (RdmaException e) {
            lose(polled, e.failure());
        } catch (BadIu e) {
            lose(polled, blame(e));
        } catch (RuntimeException | Error e) {
            lose(polled, unexpected(polled, e));
        }
    }

    @Override
    public void released(Request request) {
        backlog.released(request);
    }

    @Override
    public void managementAnswered(long tag, int code) {
        escalation.answered(tag, code);
        alertSupervisor.run();
    }

    /** Returns why the channel is lost, if it is. */
    @Nullable
    Failure checkDeadlines() {
        Channel current = channel;
        if (current == null) {
            return loss;
        }
        long now = System.nanoTime();
        backlog.wakeResting();
        try {
            escalation.check(now);
            send(current);
        } catch (RdmaException e) {
            lose(current, e.failure());
        } catch (RuntimeException | Error e) {
            lose(current, unexpected(current, e));
        }
        if (!backlog.isEmpty() && current.isIdle() && !current.canSend() && now - lastSend > options.commandNanos()) {
            lose(current, blame(new BadIu("It has answered every command, but has not returned their credits.")));
        }
        return channel == null ? loss : null;
    }

    private Failure blame(BadIu breach) {
        return breach.toFailure("The target at " + Channel.place(address) + " broke SRP");
    }

    @SuppressWarnings("ReferenceEquality")
    void lose(Channel lost, Failure reason) {
        if (lost == channel) {
            channel = null;
            poller.setQueue(null);
            loss = reason;
            Recordings.fault(initiatorOf(address), "CHANNEL_LOST", reason);
            backlog.lost(lost.shut(this), reason);
            retired.add(lost.link);
            alertSupervisor.run();
        }
    }

    /** Lets only probes through a new login. */
    void tryOut(Channel fresh) {
        channel = fresh;
        poller.setQueue(fresh.link.queue);
        trusted = false;
        escalation = new Escalation(fresh, options, tally, canFailOver);
        address = fresh.address;
    }

    void trust() {
        if (channel != null) {
            trusted = true;
            givenUp = null;
            tally.reconnects++;
            send(channel);
        }
    }

    /** Drops the channel, and fails what waits and what comes until the next login. */
    void giveUp(Failure reason) {
        if (channel != null) {
            lose(channel, reason);
        }
        givenUp = reason;
        backlog.failWaiting(reason);
    }

    List<Link> takeRetired() {
        List<Link> links = List.copyOf(retired);
        retired.clear();
        return links;
    }
}
