package dev.verbena.srp.client;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.support.Uninterruptibly;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The initiator's own thread: it keeps the deadlines, and logs in again when the connection is lost. */
final class Supervisor {
    private static final System.Logger LOG = System.getLogger(SrpInitiator.class.getName());
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Session session;
    private final Dialer dialer;
    private final InitiatorOptions options;
    private final Collection<RemoteDisk> disks;
    private final Blocking probes;
    private final Thread thread;
    private long loggedInAt = System.nanoTime() - LONGEST_PAUSE_NANOS;
    private long pause;

    Supervisor(Session session, Dialer dialer, InitiatorOptions options, Collection<RemoteDisk> disks)
            throws RdmaException {
        this.session = session;
        this.dialer = dialer;
        this.options = options;
        this.disks = disks;
        probes = new Blocking(session, options.loginTimeout());
        thread = Threads.daemon("verbena-srp-initiator", this::run);

        try {
            Threads.start(thread);
        } catch (RdmaException e) {
            session.close();
            closeRetired();
            throw e;
        }
    }

    private void run() {
        long tick =
                Math.clamp(Math.min(options.commandNanos(), options.abortNanos()) / 4, 1_000_000, LONGEST_TICK_NANOS);
        try {
            while (!session.isClosed()) {
                Failure loss = session.inspect();
                if (loss == null) {
                    session.awaitAlert(tick);
                } else if (!session.isClosed()) {
                    LOG.log(System.Logger.Level.INFO, "Logging in again, after: {0}", loss);
                    reconnect(loss);
                }
            }
        } catch (InterruptedException e) {
            // Only closing does this.
        } catch (RuntimeException | Error e) {
            session.close(UnexpectedErrors.toFailure("The initiator has stopped", e));
        } finally {
            session.close();
            closeRetired();
        }
    }

    private void reconnect(Failure loss) throws InterruptedException {
        long lostAt = System.nanoTime();
        // A login that is thrown out at once must not be repeated at once.
        pause = lostAt - loggedInAt < LONGEST_PAUSE_NANOS ? longer(pause) : 0;
        for (; ; pause = longer(pause)) {
            TimeUnit.NANOSECONDS.sleep(pause / 2 + ThreadLocalRandom.current().nextLong(pause / 2 + 1));
            boolean hopeless = true;
            Failure last = loss;
            for (int attempt = 0; attempt < dialer.addresses(); attempt++) {
                last = logIn();
                closeRetired();
                if (last == null) {
                    loggedInAt = System.nanoTime();
                    return;
                }
                hopeless &= last.cause() == Cause.INCOMPATIBLE_PEER;
            }
            if (hopeless || System.nanoTime() - lostAt >= options.reconnectNanos()) {
                session.giveUp(outage(loss, last));
            }
        }
    }

    private static long longer(long pause) {
        return Math.clamp(2 * pause, FIRST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
    }

    /** Returns why it failed, if it did. */
    private @Nullable Failure logIn() throws InterruptedException {
        Channel channel;
        try {
            channel = dialer.dialNext();
        } catch (RdmaException e) {
            return e.failure();
        } catch (RuntimeException | OutOfMemoryError e) {
            return UnexpectedErrors.toFailure("The device cannot be used", e);
        }
        session.tryOut(channel);
        Failure failure = checkDisks(channel);
        session.judge(channel, failure);
        return failure;
    }

    private @Nullable Failure checkDisks(Channel channel) throws InterruptedException {
        String target = "The target at " + Channel.place(channel.address);
        try {
            for (RemoteDisk disk : disks) {
                DiskFacts now = new Inquiries(probes, disk.lun()).facts();
                if (!now.continues(disk.facts())) {
                    return Failure.of(
                                    Cause.INCOMPATIBLE_PEER,
                                    target + " has another disk as LUN " + disk.lun(),
                                    "It was " + disk.facts() + ", and is now " + now + ".")
                            .withAdvice("Serve the same disk again, or connect anew.");
                }
            }
            return null;
        } catch (InterruptedIOException e) {
            throw new InterruptedException();
        } catch (RdmaException e) {
            return e.failure();
        } catch (IOException e) {
            return Failure.of(Cause.PEER_FAILED, target + " no longer has a disk that was open", e.getMessage() + ".");
        }
    }

    private static Failure outage(Failure loss, Failure last) {
        List<String> facts = new ArrayList<>(loss.facts());
        facts.add("Logging in again has not worked: " + last.summary() + ".");
        facts.addAll(last.facts());
        return Failure.of(last.cause(), loss.summary(), facts.toArray(String[]::new))
                .withAdvice(last.advice());
    }

    private void closeRetired() {
        session.takeRetired().forEach(Link::close);
    }

    /** Call this after closing the session. */
    void close() {
        thread.interrupt();
        Uninterruptibly.await(thread::isAlive, thread::join);
    }
}
