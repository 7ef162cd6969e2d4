package dev.verbena.srp.server;

import dev.verbena.srp.wire.ManagementIu;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One task management request. It is answered once its victims on its own initiator's channels have made their last RDMA. */
final class Management {
    private final Channel channel;
    private final Command request;
    private final int function;
    private final long victim;
    private final Units units;
    private final int unit;

    Management(Channel channel, Command request, Units units) {
        this.channel = channel;
        this.request = request;
        this.units = units;
        function = ManagementIu.function(request.iu);
        victim = ManagementIu.victim(request.iu);
        unit = units.indexOf(request.lun);
    }

    /** Called under the channel's lock, so that only the commands that came before the request are its victims. */
    void start(Sessions sessions, Sessions.Session session, Reporter reporter) {
        // Each initiator has a task set of its own, so clearing it is aborting it.
        boolean ownOnly = function == ManagementIu.ABORT_TASK
                || function == ManagementIu.ABORT_TASK_SET
                || function == ManagementIu.CLEAR_TASK_SET;
        if (!ownOnly && function != ManagementIu.LUN_RESET) {
            channel.answer(request, ManagementIu.NOT_SUPPORTED);
            return;
        }
        if (unit < 0) {
            channel.answer(request, ManagementIu.FAILED);
            return;
        }
        // Linux does not give up its commands on a reset, and would wait for them until they time out. Nor would a
        // channel get the credits back of commands that another channel's request silenced.
        List<CompletableFuture<Void>> ends = new ArrayList<>(channel.abort(this::isVictim, ownOnly));
        if (!ownOnly) {
            units.reset(unit);
        }
        Thread.ofVirtual().name("verbena-srp-abort").start(() -> {
            try {
                finish(ends, ownOnly ? session.channels() : sessions.allChannels(), session, reporter);
            } catch (RuntimeException | Error e) {
                channel.fail(e);
            }
        });
    }

    private void finish(
            List<CompletableFuture<Void>> ends, List<Channel> affected, Sessions.Session session, Reporter reporter) {
        int victims = ends.size();
        for (Channel other : affected) {
            if (!other.equals(channel)) {
                List<CompletableFuture<Void>> theirs = other.abort(this::isVictim, false);
                victims += theirs.size();
                // Another initiator's can no longer reach the disk, and would never end if its host has gone.
                if (session.channels().contains(other)) {
                    ends.addAll(theirs);
                }
            }
        }
        ends.forEach(CompletableFuture::join);
        reporter.tell(TargetEvent.Kind.ABORT, channel.initiator(), describe(victims));
        channel.answer(request, ManagementIu.DONE);
    }

    private boolean isVictim(Command command) {
        return units.indexOf(command.lun) == unit && (function != ManagementIu.ABORT_TASK || command.tag == victim);
    }

    private String describe(int victims) {
        String commands = victims + (victims == 1 ? " command" : " commands");
        return function == ManagementIu.LUN_RESET
                ? "reset LUN " + units.numberOf(unit) + ", which ended " + commands
                : "aborted " + commands + " on LUN " + units.numberOf(unit);
    }
}
