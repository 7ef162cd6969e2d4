package dev.verbena.srp.server.login;

import dev.verbena.srp.server.channel.TargetChannel;
import dev.verbena.srp.server.channel.TargetSession;
import dev.verbena.srp.server.lun.LunTable;
import dev.verbena.srp.wire.LoginReject;
import dev.verbena.srp.wire.LoginRequest;
import dev.verbena.srp.wire.LoginResponse;
import dev.verbena.srp.wire.PortId;
import dev.verbena.verbs.support.Uninterruptibly;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The initiators that are logged in. It rejects logins over the channel limits, and applies a login's multi-channel
 * action. Its monitor is taken before any channel's lock.
 */
public final class SessionTable {
    /** Identifies an initiator. Every siw device has the GUID 0, so for that GUID the source address is included. */
    record Initiator(PortId port, @Nullable InetAddress address) {
        static Initiator of(LoginRequest login, InetSocketAddress source) {
            return new Initiator(login.initiator(), login.initiator().guid() == 0 ? source.getAddress() : null);
        }
    }

    /** The session that a channel has joined, and the multi-channel result flags for its SRP_LOGIN_RSP. */
    record Joined(Initiator initiator, TargetSession session, int flags) {}

    private final LunTable luns;
    private final int maxChannels;
    private final int maxChannelsPerInitiator;
    private final Map<Initiator, TargetSession> sessions = new HashMap<>();
    private int reserved;
    private boolean closed;

    public SessionTable(LunTable luns, int maxChannels, int maxChannelsPerInitiator) {
        this.luns = luns;
        this.maxChannels = maxChannels;
        this.maxChannelsPerInitiator = maxChannelsPerInitiator;
    }

    /** Counts a channel from before it has memory or a thread, until {@link #release}. */
    synchronized void reserve(LoginRequest login, InetSocketAddress source) throws LoginRejectedException {
        // A full target must still let an initiator replace its own dead channels.
        boolean replaces = login.channelAction() == 0 && sessions.containsKey(Initiator.of(login, source));
        if (reserved >= maxChannels + (replaces ? (long) maxChannelsPerInitiator : 0)) {
            throw new LoginRejectedException(LoginReject.NO_RESOURCES, "All " + maxChannels + " channels are taken.");
        }
        reserved++;
    }

    synchronized void release() {
        reserved--;
        notifyAll();
    }

    public synchronized int channelCount() {
        return reserved;
    }

    /**
     * Adds a channel to its initiator's session. Once this returns, the channels that it replaces can start no command.
     */
    synchronized Joined join(TargetChannel channel, LoginRequest login, InetSocketAddress source)
            throws LoginRejectedException {
        if (closed) {
            throw new LoginRejectedException(LoginReject.NO_RESOURCES, "The target is closing.");
        }
        Initiator initiator = Initiator.of(login, source);
        TargetSession session = sessions.get(initiator);
        int flags = 0;
        if (session != null && login.channelAction() == 0) {
            session.channels().forEach(old -> old.logOut("was replaced by a new login"));
            session = null;
            flags = LoginResponse.CLOSED_OTHER_CHANNELS;
        } else if (session != null) {
            if (session.channels().size() >= maxChannelsPerInitiator) {
                throw new LoginRejectedException(
                        LoginReject.CHANNEL_LIMIT, "It has all its " + maxChannelsPerInitiator + " channels.");
            }
            flags = LoginResponse.KEPT_OTHER_CHANNELS;
        }
        if (session == null) {
            session = new TargetSession(luns.newNexus());
            sessions.put(initiator, session);
        }
        session.add(channel);
        return new Joined(initiator, session, flags);
    }

    synchronized void leave(TargetChannel channel, Joined joined) {
        TargetSession session = joined.session();
        session.remove(channel);
        if (session.channels().isEmpty()) {
            sessions.remove(joined.initiator(), session);
            session.nexus().close();
        }
    }

    synchronized List<TargetChannel> allChannels() {
        return sessions.values().stream()
                .flatMap(session -> session.channels().stream())
                .toList();
    }

    public synchronized void close(Duration timeout) {
        closed = true;
        allChannels().forEach(channel -> channel.logOut("was disconnected, as the target is closing"));
        long deadline = System.nanoTime() + timeout.toNanos();
        Uninterruptibly.await(
                () -> reserved > 0 && deadline - System.nanoTime() > 0,
                () -> TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime()));
    }
}
