package dev.verbena.srp.server;

import dev.verbena.srp.scsi.Nexus;
import dev.verbena.srp.scsi.ScsiStatus;
import dev.verbena.srp.wire.BadIu;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Takes a channel's commands through their {@linkplain Command.Stage stages}. Every method needs the channel's lock. */
final class Pipeline implements Outbox.Progress {
    private final Units units;
    private final InetSocketAddress initiator;
    private final Credits credits;
    private final Outbox outbox;
    private final Banks banks;
    private final TaskSet tasks = new TaskSet();
    private int withWorkers;

    Pipeline(QueuePair queuePair, Credits credits, Units units, InetSocketAddress initiator) {
        this.units = units;
        this.initiator = initiator;
        this.credits = credits;
        outbox = new Outbox(queuePair, credits, this);
        banks = new Banks(queuePair.domain());
    }

    Outbox outbox() {
        return outbox;
    }

    void add(Command command) throws BadIu {
        tasks.add(command);
    }

    /** Moves every command on as far as it can go, and posts what that makes. */
    void advance(Nexus nexus) throws BadIu, RdmaException {
        do {
            outbox.post();
        } while (startWaiting(nexus));
    }

    /** Returns whether any command moved. */
    boolean startWaiting(Nexus nexus) throws BadIu, RdmaException {
        boolean moved = false;
        for (Command command; (command = tasks.nextToStart()) != null; moved = true) {
            start(command, nexus);
        }
        for (Command command; (command = banks.nextServed()) != null; moved = true) {
            fetchTable(command);
        }
        return moved;
    }

    private void start(Command command, Nexus nexus) throws BadIu {
        command.begin(nexus);
        if (command.task.isDone()) {
            reply(command);
        } else if (command.fitsSlot()) {
            command.useSlot();
            fetchData(command);
        } else {
            command.stage = Command.Stage.WANTS_BUFFER;
            banks.ask(command);
        }
    }

    private void fetchTable(Command command) throws BadIu {
        if (command.hasRemoteTable()) {
            command.stage = Command.Stage.FETCHING_TABLE;
            command.aimAtTable();
            outbox.fetch(command);
        } else {
            fetchData(command);
        }
    }

    private void fetchData(Command command) throws BadIu {
        if (command.needsDataOut()) {
            command.stage = Command.Stage.FETCHING_DATA;
            command.aimAtDataOut();
            outbox.fetch(command);
        } else {
            run(command);
        }
    }

    private void run(Command command) {
        command.stage = Command.Stage.RUNNING;
        Workers workers = units.workers(command.task.unit());
        if (ranAtOnce(command, workers)) {
            reply(command);
        } else {
            try {
                workers.submit(command);
            } catch (RdmaException e) {
                units.tellError(command.task.unit(), initiator, e);
                command.writeStatus(ScsiStatus.BUSY);
                outbox.reply(command);
                return;
            }
            command.withWorker = true;
            withWorkers++;
        }
    }

    private static boolean ranAtOnce(Command command, Workers workers) {
        if (command.task.mayBlock()) {
            return !workers.isFenced() && command.tryRun();
        }
        if (workers.holdsQuickCommands()) {
            return false;
        }
        command.run();
        return true;
    }

    /** A worker has given the command back. */
    void ran(Command command, boolean channelIsOpen) {
        leaveWorker(command);
        if (channelIsOpen && command.stage == Command.Stage.RUNNING) {
            reply(command);
        } else if (channelIsOpen && command.stage == Command.Stage.ENDED) {
            free(command);
        }
    }

    private void leaveWorker(Command command) {
        command.withWorker = false;
        withWorkers--;
    }

    private void reply(Command command) {
        Throwable error = command.task.deviceFailure();
        if (error != null) {
            units.tellError(command.task.unit(), initiator, error);
        }
        command.writeResponse();
        outbox.reply(command);
    }

    @Override
    public void replied(Command command) {
        tasks.remove(command);
    }

    @Override
    public void settled(Command command) throws BadIu {
        switch (command.stage) {
            case FETCHING_TABLE -> {
                command.checkTable();
                fetchData(command);
            }
            case FETCHING_DATA -> {
                if (command.transfer.isDone()) {
                    run(command);
                }
            }
            case ABORTING -> finishAbort(command);
            case REPLIED -> end(command);
            default -> {}
        }
    }

    /**
     * Stops the chosen commands, and returns when each will have made its last RDMA.
     *
     * @param silently whether they get no response. If not, they get their own status or TASK ABORTED.
     */
    List<CompletableFuture<Void>> abort(Predicate<Command> chosen, boolean silently) {
        List<CompletableFuture<Void>> ends = new ArrayList<>();
        for (Command command : tasks.select(chosen)) {
            if (command.gone == null) {
                command.gone = new CompletableFuture<>();
            }
            ends.add(command.gone);
            if (command.stage != Command.Stage.ABORTING && (silently || command.stage != Command.Stage.REPLYING)) {
                stop(command);
                command.silenced = silently;
                if (outbox.isSettled(command)) {
                    finishAbort(command);
                }
            }
        }
        return ends;
    }

    private void stop(Command command) {
        switch (command.stage) {
            case HELD -> tasks.neverStart(command);
            case WANTS_BUFFER -> banks.release(command);
            case RUNNING -> {
                if (command.withWorker && units.workers(command.task.unit()).withdraw(command)) {
                    leaveWorker(command);
                }
            }
            default -> outbox.withdraw(command);
        }
        command.stage = Command.Stage.ABORTING;
    }

    private void finishAbort(Command command) {
        if (command.silenced) {
            tasks.remove(command);
            credits.owe();
            end(command);
        } else {
            command.writeStatus(ScsiStatus.TASK_ABORTED);
            outbox.reply(command);
        }
    }

    private void end(Command command) {
        command.stage = Command.Stage.ENDED;
        if (command.gone != null) {
            command.gone.complete(null);
            command.gone = null;
        }
        if (!command.withWorker) {
            free(command);
        }
    }

    private void free(Command command) {
        banks.release(command);
        credits.free(command);
    }

    /** The channel has ended: nothing more of it may start. */
    void abandon(List<Command> slots) {
        for (Command command : slots) {
            if (command.stage == Command.Stage.RUNNING) {
                stop(command);
            }
            if (command.gone != null) {
                command.gone.complete(null);
            }
        }
    }

    /** Whether a disk may still touch the channel's memory. */
    boolean hasCommandsWithWorkers() {
        return withWorkers > 0;
    }
}
