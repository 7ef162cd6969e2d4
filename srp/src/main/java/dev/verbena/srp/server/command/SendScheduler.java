package dev.verbena.srp.server.command;

import dev.verbena.srp.rdma.SendBatcher;
import dev.verbena.srp.wire.ResponseIu;
import dev.verbena.srp.wire.SrpProtocolException;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Queues a channel's RDMA Reads, RDMA Writes and responses, and posts them as the send queue has room. It posts no more
 * Reads than the read depth allows, since a Read that had to wait would block the responses behind it.
 */
public final class SendScheduler {
    public static final int DEPTH = 256;

    /** A responder does not check the key of a zero-length Write, but some adapters are said to refuse 0. */
    private static final int ANY_KEY = 1;

    /** Tells the pipeline of a command's progress. */
    interface Callbacks {
        /** Its response is in the batch, so the initiator may use its tag again. */
        void onResponsePosted(CommandContext command);

        /** Everything that it has posted so far has completed. */
        void onWorkRequestsCompleted(CommandContext command) throws SrpProtocolException;
    }

    private final QueuePair queuePair;
    private final SendBatcher sendQueue;
    private final RequestLimit requestLimit;
    private final Callbacks callbacks;
    private final ArrayDeque<CommandContext> pendingReads = new ArrayDeque<>(RequestLimit.SLOTS);
    private final ArrayDeque<CommandContext> pendingResponses = new ArrayDeque<>(RequestLimit.SLOTS);
    private final @Nullable CommandContext[] commandByWr = new CommandContext[DEPTH];
    private final boolean[] isRead = new boolean[DEPTH];
    private int reads;

    SendScheduler(QueuePair queuePair, RequestLimit requestLimit, Callbacks callbacks) {
        this.queuePair = queuePair;
        this.requestLimit = requestLimit;
        this.callbacks = callbacks;
        sendQueue = new SendBatcher(queuePair);
    }

    void fetch(CommandContext command) throws SrpProtocolException {
        if (queuePair.outboundReadDepth() == 0) {
            throw new SrpProtocolException(
                    "A command needs an RDMA Read, but the initiator connected with a read depth of 0.");
        }
        pendingReads.add(command);
    }

    void respond(CommandContext command) {

        pendingResponses.add(command);
    }

    void withdraw(CommandContext command) {
        pendingReads.remove(command);
        pendingResponses.remove(command);
    }

    boolean hasNoWorkRequests(CommandContext command) {
        return command.lastWrId() <= sendQueue.completed();
    }

    boolean isIdle() {
        return sendQueue.isIdle();
    }

    /** Call only if {@link #isIdle}. */
    void addEmptyWrite() {
        long id = sendQueue.next();
        sendQueue.batch().write(id, 0, ANY_KEY);
        track(id, null, false);
    }

    /** Sends an IU that belongs to no command. Call only if {@link #isIdle}. */
    void addSend(MemoryRegion iu) {
        long id = sendQueue.next();
        sendQueue.batch().send(id).from(iu, 0, iu.length());
        track(id, null, false);
    }

    void post() throws SrpProtocolException {
        addReads();
        addResponses();
        requestLimit.postReceives();
        sendQueue.post();
    }

    private void addReads() throws SrpProtocolException {
        while (!pendingReads.isEmpty() && sendQueue.hasRoom() && reads < queuePair.outboundReadDepth()) {
            CommandContext command = pendingReads.element();
            track(command.cursor().postNext(sendQueue, true), command, true);
            sendQueue.signalLast();
            reads++;
            if (command.cursor().isDone()) {
                pendingReads.remove();
            }
        }
    }

    private void addResponses() throws SrpProtocolException {
        while (!pendingResponses.isEmpty() && sendQueue.hasRoom()) {
            CommandContext command = pendingResponses.element();
            if (!command.cursor().isDone()) {
                track(command.cursor().postNext(sendQueue, false), command, false);
            } else if (requestLimit.canReturnOne() || sendQueue.isIdle()) {
                addResponse(pendingResponses.remove());
            } else {
                return;
            }
        }
    }

    private void addResponse(CommandContext command) {
        requestLimit.addPendingDelta();
        ResponseIu.setCredits(command.response(), requestLimit.takeDelta());
        long id = sendQueue.next();
        sendQueue.batch().send(id).from(command.slots(), command.slotOffset(), command.responseBytes());
        track(id, command, false);

        callbacks.onResponsePosted(command);
    }

    private void track(long id, @Nullable CommandContext command, boolean read) {
        commandByWr[(int) (id % DEPTH)] = command;
        isRead[(int) (id % DEPTH)] = read;
        if (command != null) {
            command.onPosted(id);
        }
    }

    void completed(long lastId) throws SrpProtocolException {
        for (long id = sendQueue.completed() + 1; id <= lastId; id++) {
            sendQueue.completeUpTo(id);
            int position = (int) (id % DEPTH);
            reads -= isRead[position] ? 1 : 0;
            CommandContext command = commandByWr[position];
            if (command != null && command.lastWrId() == id) {
                callbacks.onWorkRequestsCompleted(command);
            }
        }
    }
}
