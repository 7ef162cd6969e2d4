package dev.verbena.srp.server.channel;

import dev.verbena.srp.server.command.CommandContext;
import dev.verbena.srp.server.event.TargetEventSink;
import dev.verbena.srp.server.lun.LunTable;
import dev.verbena.srp.wire.TaskManagementIu;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Executes one SRP_TSK_MGMT request. The response is sent once the aborted commands of the same initiator have finished
 * their RDMA transfers. It does not wait for the block device.
 */
final class TaskManagementHandler {
    private final TargetChannel channel;
    private final CommandContext request;
    private final int function;
    private final long managedTag;
    private final LunTable luns;
    private final int lunIndex;

    TaskManagementHandler(TargetChannel channel, CommandContext request, LunTable luns) {
        this.channel = channel;
        this.request = request;
        this.luns = luns;
        function = TaskManagementIu.function(request.iu());
        managedTag = TaskManagementIu.managedTag(request.iu());
        lunIndex = luns.indexOf(request.lun());
    }

    /**
     * Called under the channel's lock, so that on this channel only commands that arrived before the request are
     * aborted.
     */
    void start(Supplier<List<TargetChannel>> allChannels, TargetSession session, TargetEventSink events) {
        // Each initiator has its own task set, so CLEAR TASK SET is the same as ABORT TASK SET.
        boolean ownOnly = function == TaskManagementIu.ABORT_TASK
                || function == TaskManagementIu.ABORT_TASK_SET
                || function == TaskManagementIu.CLEAR_TASK_SET;
        if (!ownOnly && function != TaskManagementIu.LUN_RESET) {
            channel.respond(request, TaskManagementIu.NOT_SUPPORTED);
            return;
        }
        if (lunIndex < 0) {
            channel.respond(request, TaskManagementIu.FAILED);
            return;
        }
        // Commands that a LUN RESET ends get TASK ABORTED, because Linux would wait for them until they time out. So do
        // commands on other channels, because only a response returns their credits.
        List<CompletableFuture<Void>> ends = new ArrayList<>(channel.abort(this::isAffected, ownOnly));
        if (!ownOnly) {
            luns.reset(lunIndex);
        }
        Thread.ofVirtual().name("verbena-srp-abort").start(() -> {
            try {
                finish(ends, ownOnly ? session.channels() : allChannels.get(), session, events);
            } catch (RuntimeException | Error e) {
                channel.fail(e);
            }
        });
    }

    private void finish(
            List<CompletableFuture<Void>> ends,
            List<TargetChannel> affected,
            TargetSession session,
            TargetEventSink events) {
        int aborted = ends.size();
        for (TargetChannel other : affected) {
            if (!other.equals(channel)) {
                List<CompletableFuture<Void>> theirs = other.abort(this::isAffected, false);
                aborted += theirs.size();
                // Do not wait for another initiator's commands. They can no longer reach the disk, and would never end
                // if its host is down.
                if (session.channels().contains(other)) {
                    ends.addAll(theirs);
                }
            }
        }
        ends.forEach(CompletableFuture::join);
        events.onAbort(channel.initiator(), describe(aborted));
        channel.respond(request, TaskManagementIu.DONE);
    }

    private boolean isAffected(CommandContext command) {
        return luns.indexOf(command.lun()) == lunIndex
                && (function != TaskManagementIu.ABORT_TASK || command.tag() == managedTag);
    }

    private String describe(int aborted) {
        String commands = aborted + (aborted == 1 ? " command" : " commands");
        return function == TaskManagementIu.LUN_RESET
                ? "reset LUN " + luns.numberOf(lunIndex) + ", which ended " + commands
                : "aborted " + commands + " on LUN " + luns.numberOf(lunIndex);
    }
}
