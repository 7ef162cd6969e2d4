package dev.verbena.srp.client.session;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.client.channel.InitiatorChannel;
import dev.verbena.srp.client.channel.RequestSlot;
import dev.verbena.srp.client.command.ScsiRequest;
import dev.verbena.srp.client.settings.InitiatorSettings;
import dev.verbena.srp.wire.TaskManagementIu;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Timeouts;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Recovers from a channel's timed-out commands, one at a time, in the same steps as Linux's SCSI error handler: ABORT
 * TASK, then LUN RESET, then dropping the connection. The session's lock guards it.
 */
final class CommandTimeoutHandler {
    private final InitiatorChannel channel;
    private final InitiatorSettings settings;
    private final InitiatorCounters counters;
    private final boolean canFailOver;
    private int function;
    private long tag;
    private long abortedTag;
    private int lun;
    private long deadline;
    private boolean rejected;

    CommandTimeoutHandler(
            InitiatorChannel channel, InitiatorSettings settings, InitiatorCounters counters, boolean canFailOver) {
        this.channel = channel;
        this.settings = settings;
        this.counters = counters;
        this.canFailOver = canFailOver;
    }

    /** @throws RdmaException if only dropping the connection is left */
    void check(long now) throws RdmaException {
        if (function == 0
                ? !channel.hasCommandSentBefore(now - settings.commandNanos())
                : !rejected && now - deadline < 0) {
            return;
        }
        if (function == TaskManagementIu.LUN_RESET) {
            throw giveUp("Neither an abort nor a reset of LUN " + lun + " was answered with success.");
        }
        if (function == TaskManagementIu.ABORT_TASK && outstanding().anyMatch(slot -> slot.tag() == abortedTag)) {
            counters.countReset();
            send(TaskManagementIu.LUN_RESET, now);
            return;
        }
        function = 0;
        RequestSlot overdue =
                overdue(now).min(Comparator.comparingLong(slot -> slot.tag())).orElse(null);
        if (overdue != null) {
            abortedTag = overdue.tag();
            lun = requireNonNull(overdue.request()).lun();
            counters.countAbort();
            send(TaskManagementIu.ABORT_TASK, now);
        }
    }

    private void send(int function, long now) throws RdmaException {
        this.function = function;
        rejected = false;
        deadline = now + settings.abortNanos();
        tag = channel.sendTaskManagement(function, lun, abortedTag);
        if (tag == 0) {
            throw giveUp("There was no credit left to abort a command with.");
        }
    }

    private RdmaException giveUp(String fact) {
        // If the target was silent, the path may be at fault. With another address to try, the commands are then
        // retried as after any lost connection.
        if (rejected || !canFailOver) {
            overdue(System.nanoTime()).forEach(slot -> expire(slot, "The connection was dropped to end it."));
        }
        return Failure.of(
                        Cause.TIMED_OUT,
                        "The target at " + InitiatorChannel.formatAddress(channel.address()) + " stopped answering",
                        fact)
                .toException();
    }

    void onResponse(long tag, int code) {
        if (function == 0 || tag != this.tag) {
            return;
        }
        rejected = code != TaskManagementIu.DONE;
        if (rejected) {
            return;
        }
        boolean reset = function == TaskManagementIu.LUN_RESET;
        for (RequestSlot slot : outstanding().toList()) {
            ScsiRequest request = requireNonNull(slot.request());
            if (slot.tag() == abortedTag) {
                expire(slot, reset ? "The LUN was reset to end it." : "It was aborted.");
                channel.withdrawAborted(slot);
            } else if (reset && request.lun() == lun && slot.tag() < tag) {
                // Tags grow, so it was sent before the reset.
                request.markAborted();
                channel.withdrawAborted(slot);
            }
        }
        function = 0;
    }

    private void expire(RequestSlot slot, String how) {
        requireNonNull(slot.request())
                .fail(
                        Cause.TIMED_OUT,
                        "The target did not answer within " + Timeouts.describe(settings.commandNanos()) + ".",
                        how,
                        "It may have run, whole or in part.");
    }

    private Stream<RequestSlot> outstanding() {
        return channel.commandSlots().stream().filter(slot -> slot.awaitsResponse());
    }

    private Stream<RequestSlot> overdue(long now) {
        return outstanding().filter(slot -> now - slot.sentAt() >= settings.commandNanos());
    }
}
