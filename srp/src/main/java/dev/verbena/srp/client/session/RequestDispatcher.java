package dev.verbena.srp.client.session;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.channel.ChannelResources;
import dev.verbena.srp.client.channel.InitiatorChannel;
import dev.verbena.srp.client.command.ScsiRequest;
import dev.verbena.srp.client.settings.InitiatorSettings;
import dev.verbena.srp.wire.SrpProtocolException;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.support.FlightRecording;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends pending requests on the current channel, and takes them back when that channel is lost. The session's lock
 * guards it.
 */
public final class RequestDispatcher implements InitiatorChannel.Callbacks {
    private final InitiatorSettings settings;
    private final boolean canFailOver;
    private final Poller poller;
    private final Runnable alertRecovery;
    private final InitiatorCounters counters = new InitiatorCounters();
    private final PendingRequests pending;
    private final List<ChannelResources> lostResources = new ArrayList<>();

    private @Nullable InitiatorChannel channel;
    private CommandTimeoutHandler errorHandler;
    private TargetAddress address;

    /** Whether the channel has been shown to lead to the same disks. */
    private boolean verified = true;

    private @Nullable Failure loss;
    private @Nullable Failure failFastReason;
    private long lastSend = System.nanoTime();

    RequestDispatcher(
            InitiatorSettings settings,
            InitiatorChannel first,
            boolean canFailOver,
            Poller poller,
            Runnable alertRecovery) {
        this.poller = poller;
        this.settings = settings;
        this.canFailOver = canFailOver;
        this.alertRecovery = alertRecovery;
        pending = new PendingRequests(settings, counters);
        channel = first;
        poller.setQueue(first.resources().queue());
        errorHandler = new CommandTimeoutHandler(first, settings, counters, canFailOver);
        address = first.address();
    }

    public static String initiatorOf(TargetAddress target) {
        return "SRP initiator of " + InitiatorChannel.formatAddress(target);
    }

    PendingRequests pending() {
        return pending;
    }

    @Nullable
    InitiatorChannel channel() {
        return channel;
    }

    TargetAddress address() {
        return address;
    }

    Map<String, Long> counters() {
        return counters.toMap();
    }

    /** Submits the requests, and empties the list. */
    void submit(ArrayDeque<ScsiRequest> requests) {
        for (ScsiRequest request = requests.poll(); request != null; request = requests.poll()) {
            pending.add(request);
        }
        if (channel != null) {
            send(channel);
        } else if (failFastReason != null) {
            pending.failWaiting(failFastReason);
        } else {
            // These probes were meant for the lost channel. Fail them, because the thread that waits for them must log
            // in again.
            pending.failProbes(requireNonNull(loss));
        }
    }

    private void send(InitiatorChannel current) {
        try {
            long now = pending.isEmpty() ? 0 : System.nanoTime();
            for (ScsiRequest request; current.canSend() && (request = pending.next(!verified)) != null; ) {
                send(current, request, now);
            }
            current.post();
        } catch (RdmaException e) {
            onChannelLost(current, e.failure());
        } catch (RuntimeException | Error e) {
            onChannelLost(current, unexpected(current, e));
        }
    }

    private void send(InitiatorChannel current, ScsiRequest request, long now) throws RdmaException {
        boolean prepared = false;
        try {
            current.prepare(request);
            prepared = true;
            current.send(request, now);
        } catch (RdmaException | RuntimeException | Error e) {
            Failure reason = e instanceof RdmaException failed ? failed.failure() : unexpected(current, e);
            request.fail(reason, "It was not sent.");
            pending.finish(request);
            if (prepared) {
                throw reason.toException();
            }
            return;
        }
        request.onSent(now);
        lastSend = now;
    }

    private static Failure unexpected(InitiatorChannel channel, Throwable error) {
        String summary = "The channel to " + InitiatorChannel.formatAddress(channel.address()) + " cannot be used";
        return UnexpectedErrors.toFailure(summary, error, channel.resources().queuePair());
    }

    /** Takes completions of the current channel. */
    void handle(Completions completions) {
        InitiatorChannel polled = requireNonNull(channel);
        try {
            polled.handle(completions, this);
            send(polled);
        } catch (RdmaException e) {
            onChannelLost(polled, e.failure());
        } catch (SrpProtocolException e) {
            onChannelLost(polled, protocolViolation(e));
        } catch (RuntimeException | Error e) {
            onChannelLost(polled, unexpected(polled, e));
        }
    }

    @Override
    public void onReleased(ScsiRequest request) {
        pending.onReleased(request);
    }

    @Override
    public void onTaskManagementResponse(long tag, int code) {
        errorHandler.onResponse(tag, code);
        alertRecovery.run();
    }

    /** Returns why the channel is lost, if it is. */
    @Nullable
    Failure checkDeadlines() {
        InitiatorChannel current = channel;
        if (current == null) {
            return loss;
        }
        long now = System.nanoTime();
        pending.retryBusy();
        try {
            errorHandler.check(now);
            send(current);
        } catch (RdmaException e) {
            onChannelLost(current, e.failure());
        } catch (RuntimeException | Error e) {
            onChannelLost(current, unexpected(current, e));
        }
        if (!pending.isEmpty() && current.isIdle() && !current.canSend() && now - lastSend > settings.commandNanos()) {
            onChannelLost(
                    current,
                    protocolViolation(new SrpProtocolException(
                            "It has answered every command, but has not returned their credits.")));
        }
        return channel == null ? loss : null;
    }

    private Failure protocolViolation(SrpProtocolException error) {
        return error.toFailure("The target at " + InitiatorChannel.formatAddress(address) + " broke SRP");
    }

    @SuppressWarnings("ReferenceEquality")
    void onChannelLost(InitiatorChannel lost, Failure reason) {
        if (lost == channel) {
            channel = null;
            poller.setQueue(null);
            loss = reason;
            FlightRecording.fault(initiatorOf(address), "CHANNEL_LOST", reason);
            pending.lost(lost.disconnect(this), reason);
            lostResources.add(lost.resources());
            alertRecovery.run();
        }
    }

    /** Installs a new channel. Until it is verified, only the probes that check the disks' identity are sent on it. */
    void beginVerification(InitiatorChannel fresh) {
        channel = fresh;
        poller.setQueue(fresh.resources().queue());
        verified = false;
        errorHandler = new CommandTimeoutHandler(fresh, settings, counters, canFailOver);
        address = fresh.address();
    }

    void markVerified() {
        if (channel != null) {
            verified = true;
            failFastReason = null;
            counters.countReconnect();
            send(channel);
        }
    }

    /** Drops the channel. Pending and new requests fail until a login succeeds. */
    void giveUp(Failure reason) {
        if (channel != null) {
            onChannelLost(channel, reason);
        }
        failFastReason = reason;
        pending.failWaiting(reason);
    }

    List<ChannelResources> takeLostResources() {
        List<ChannelResources> taken = List.copyOf(lostResources);
        lostResources.clear();
        return taken;
    }
}
