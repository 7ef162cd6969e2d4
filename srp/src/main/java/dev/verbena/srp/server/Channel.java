package dev.verbena.srp.server;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.server.Sessions.Session;
import dev.verbena.srp.wire.BadIu;
import dev.verbena.srp.wire.CommandIu;
import dev.verbena.srp.wire.Iu;
import dev.verbena.srp.wire.LoginRequest;
import dev.verbena.srp.wire.LoginResponse;
import dev.verbena.srp.wire.ManagementIu;
import dev.verbena.srp.wire.ResponseIu;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One connection of an initiator, with a protection domain and a thread of its own. The thread takes completions; it and
 * the disks' workers post, under this object's lock.
 */
final class Channel implements Poller.Handler {
    static final int COMPLETIONS = Outbox.DEPTH + Credits.SLOTS;

    /** Few enough that the initiator works on the first answers while we make the rest. */
    private static final int COMPLETIONS_A_PASS = 16;

    static final int MAX_READS = 16;
    private static final long PROBE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final ProgressLock lock = new ProgressLock();
    private final Poller poller = new Poller(lock, COMPLETIONS_A_PASS, this);
    private final LockCondition workerReturned = new LockCondition(lock);
    private final QueuePair queuePair;
    private final InetSocketAddress initiator;
    private final LoginRequest login;
    private final int immediateOffset;
    private final Sessions sessions;
    private final Units units;
    private final Reporter reporter;
    private final List<Command> slots;
    private final Credits credits;
    private final Pipeline pipeline;
    private final Queue<Command> returned = new ArrayBlockingQueue<>(Credits.SLOTS);
    private final AtomicBoolean answering = new AtomicBoolean();
    private boolean hadCompletions;
    private @Nullable Session session;
    private @Nullable Runnable epitaph;

    Channel(
            ProtectionDomain domain,
            CompletionQueue queue,
            InetSocketAddress initiator,
            LoginRequest login,
            Sessions sessions,
            Units units,
            Reporter reporter)
            throws RdmaException {
        poller.setQueue(queue);
        this.initiator = initiator;
        this.login = login;
        this.sessions = sessions;
        this.units = units;
        this.reporter = reporter;
        boolean offsetFits = login.immediateOffset() >= CommandIu.BYTES + Integer.BYTES
                && login.immediateOffset() < login.maxIuBytes();
        immediateOffset = login.wantsImmediate() && offsetFits ? login.immediateOffset() : 0;

        int reads = (int) Math.min(MAX_READS, domain.device().info().limit(Limit.READ_DEPTH));
        queuePair = domain.createQueuePair(
                queue,
                QueuePairOptions.defaults()
                        .withSendDepth(Outbox.DEPTH)
                        .withReceiveDepth(Credits.SLOTS)
                        .withReadDepths(reads, reads));
        MemoryRegion memory = domain.allocate((long) Credits.SLOTS * Command.SLOT_BYTES, Access.READ_SINK);
        slots = IntStream.range(0, Credits.SLOTS)
                .mapToObj(index -> new Command(this, index, memory))
                .toList();
        credits = new Credits(queuePair, (int) login.maxIuBytes());
        slots.forEach(credits::free);
        credits.postReceives();
        pipeline = new Pipeline(queuePair, credits, units, initiator);
    }

    InetSocketAddress initiator() {
        return initiator;
    }

    /** Accepts, and returns when the channel has ended and no disk can touch its memory. */
    void serve(ConnectionRequest request) throws Refusal {
        Sessions.Joined joined = sessions.join(this, login, initiator);
        session = joined.session();
        try {
            request.accept(queuePair, response(joined.flags()).encode());
            reporter.tell(TargetEvent.Kind.LOGIN, initiator, "logged in as " + login.initiator());
            pollUntilEnded();
        } catch (RdmaException | InterruptedException | RuntimeException | Error e) {
            fail(e);
        } finally {
            logOut("was disconnected");
            sessions.leave(this, joined.session());
            queuePair.close();
            requireNonNull(epitaph).run();
            awaitWorkers();
        }
    }

    private LoginResponse response(int flags) {
        return new LoginResponse(
                login.tag(),
                Credits.GRANTED,
                login.maxIuBytes(),
                ResponseIu.MAX_BYTES,
                LoginRequest.DIRECT_AND_INDIRECT,
                flags | (immediateOffset == 0 ? 0 : LoginResponse.TAKES_IMMEDIATE));
    }

    private void pollUntilEnded() throws InterruptedException {
        try (var _ = lock.hold()) {
            for (long left = PROBE_AFTER_NANOS; isOpen(); ) {
                hadCompletions = false;
                left = poller.await(left);
                if (hadCompletions) {
                    left = PROBE_AFTER_NANOS;
                } else if (left <= 0 && isOpen()) {
                    pipeline.outbox().probe();
                    advance();
                    left = PROBE_AFTER_NANOS;
                }
            }
        }
    }

    @Override
    public void onCompletions(Completions completions) {
        hadCompletions = true;
        try {
            while (isOpen() && completions.next()) {
                completions.throwIfFailed();
                if (completions.opcode() == Opcode.RECEIVE) {
                    receive(slots.get((int) completions.id()), (int) completions.length());
                } else {
                    pipeline.outbox().completed(completions.id());
                }
            }
        } catch (BadIu | RdmaException e) {
            fail(e);
        }
        advance();
    }

    @Override
    public void onQueueFailed(Failure failure) {
        fail(failure.toException());
    }

    private void receive(Command command, int length) throws BadIu, RdmaException {
        BadIu.checkLength("A request", length, Iu.HEADER_BYTES);
        int opcode = Iu.opcode(command.iu);
        if (opcode == Iu.INITIATOR_LOGOUT) {
            logOut("logged out");
            return;
        }
        credits.spend();
        command.tag = Iu.tag(command.iu);
        command.lun = Iu.lun(command.iu);
        command.isManagement = opcode == Iu.TASK_MANAGEMENT;
        if (opcode == Iu.COMMAND) {
            command.read(length, immediateOffset);
            pipeline.add(command);
            pipeline.startWaiting(session().nexus());
        } else if (command.isManagement) {
            BadIu.checkLength("A task management request", length, ManagementIu.BYTES);
            pipeline.add(command);
            command.stage = Command.Stage.MANAGING;
            new Management(this, command, units).start(sessions, session(), reporter);
        } else {
            throw new BadIu("It sent a request with opcode 0x%02x, which a target does not take.".formatted(opcode));
        }
    }

    private Session session() {
        return requireNonNull(session);
    }

    private void advance() {
        try {
            if (isOpen()) {
                pipeline.advance(session().nexus());
            }
        } catch (BadIu | RdmaException | RuntimeException | Error e) {
            fail(e);
        }
    }

    /** A worker has run the command. One worker at a time answers for all, so that the answers share a doorbell. */
    void ran(Command command) {
        returned.add(command);
        while (!returned.isEmpty() && answering.compareAndSet(false, true)) {
            try {
                answerReturned();
            } finally {
                answering.set(false);
            }
        }
    }

    private void answerReturned() {
        try (var _ = lock.hold()) {
            for (Command command = returned.poll(); command != null; command = returned.poll()) {
                try {
                    pipeline.ran(command, isOpen());
                } catch (RuntimeException | Error e) {
                    fail(e);
                }
            }
            advance();
            if (!isOpen()) {
                workerReturned.signalAll();
            }
        }
    }

    /** As {@link Pipeline#abort}. */
    List<CompletableFuture<Void>> abort(Predicate<Command> chosen, boolean silently) {
        try (var _ = lock.hold()) {
            if (!isOpen() || session == null) {
                return List.of();
            }
            try {
                return pipeline.abort(chosen, silently);
            } catch (RuntimeException | Error e) {
                fail(e);
                return List.of();
            } finally {
                advance();
            }
        }
    }

    void answer(Command management, int code) {
        try (var _ = lock.hold()) {
            if (isOpen()) {
                management.writeCode(code);
                pipeline.outbox().reply(management);
                advance();
            }
        }
    }

    private boolean isOpen() {
        return epitaph == null;
    }

    /** A new login can come before this channel's thread has seen the fault that it is the answer to. */
    void logOut(String how) {
        Failure fault = queuePair.failure().filter(Channel::isFault).orElse(null);
        if (fault == null) {
            end(() -> reporter.tell(TargetEvent.Kind.LOGOUT, initiator, how));
        } else {
            lose(fault);
        }
    }

    private static boolean isFault(Failure failure) {
        return failure.cause() != Cause.DISCONNECTED;
    }

    private void lose(Failure fault) {
        end(() -> reporter.tellFault(initiator, "lost its channel", fault));
    }

    /** Ends the channel because of something that was thrown on its behalf, on any thread. */
    void fail(Throwable reason) {
        Failure failure = switch (reason) {
            case RdmaException e -> e.failure();
            case BadIu e -> e.toFailure("The initiator broke SRP");
            default -> {
                Failure thrown = UnexpectedErrors.toFailure("The target could not go on serving it", reason, queuePair);
                yield thrown.cause() == Cause.CLOSED ? queuePair.failure().orElse(thrown) : thrown;
            }
        };
        if (isFault(failure)) {
            lose(failure);
        } else {
            logOut("logged out");
        }
    }

    /** Only the first reason counts. */
    private void end(Runnable epitaph) {
        try (var _ = lock.hold()) {
            if (isOpen()) {
                this.epitaph = epitaph;
                pipeline.abandon(slots);
                queuePair.disconnect();
                poller.signalAll();
            }
        }
    }

    /** Leaving sooner would free memory under a disk. */
    private void awaitWorkers() {
        try (var _ = lock.hold()) {
            Uninterruptibly.await(pipeline::hasCommandsWithWorkers, () -> workerReturned.await(Timeouts.FOREVER));
        }
    }
}
