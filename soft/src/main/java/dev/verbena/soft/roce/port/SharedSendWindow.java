package dev.verbena.soft.roce.port;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import java.util.ArrayDeque;

/**
 * Limits the packets that one progress group's connections to one host have in flight together.
 *
 * <p>Each connection has its own congestion window, but they all use the same path and fill the same UDP socket buffer
 * at the peer, and together they could overflow it. So they share a budget of 1.25 times the {@link PathWindow}, which
 * one connection alone never reaches. When that is used up, connections that have more to send wait in a queue and are
 * served round-robin.
 */
public final class SharedSendWindow {
    /** A turn starts only when this much is free, which is enough for one Read request. */
    private static final int TURN = PathWindow.BASE / 2;

    private final Runnable onUnused;
    private final PathWindow path;
    private final ArrayDeque<Share> waiting = new ArrayDeque<>();
    private final Timer turns;
    private int budget;
    private int inFlight;
    private int shares;

    /** {@code onUnused} is run when the last connection has left. */
    SharedSendWindow(ProgressGroup group, int receiveBufferBytes, Runnable onUnused) {
        this.onUnused = onUnused;
        path = new PathWindow(receiveBufferBytes);
        turns = group.newTimer(this::giveTurns);
        updateBudget();
    }

    /** The window that fits a socket buffer of the kernel's default size: 128 KiB, and at most 64 packets. */
    public static int basePackets(int mtu) {
        return PathWindow.BASE >> unitShift(mtu);
    }

    private static int unitShift(int mtu) {
        return mtu > 2048 ? 1 : 0;
    }

    /** Adds a connection with this path MTU. {@code onTurn} is run when its turn comes. */
    Share join(int mtu, Runnable onTurn) {
        shares++;
        return new Share(unitShift(mtu), onTurn);
    }

    private void updateBudget() {
        budget = path.isProbingRtt() ? TURN : path.size() + path.size() / 4;
    }

    private boolean hasTurnToGive() {
        return !waiting.isEmpty() && budget - inFlight >= TURN;
    }

    private void giveTurns() {
        while (hasTurnToGive()) {
            Share share = waiting.removeFirst();
            share.waits = false;
            share.hasTurn = true;
            share.onTurn.run();
            share.hasTurn = false;
        }
    }

    /** One connection's share of the window. */
    public final class Share {
        private final int unitShift;
        private final Runnable onTurn;
        private int held;
        private boolean waits;
        private boolean hasTurn;

        private Share(int unitShift, Runnable onTurn) {
            this.unitShift = unitShift;
            this.onTurn = onTurn;
        }

        /** The new packets that it may send now. It is negative if the budget has fallen below what is in flight. */
        public int room() {
            return hasTurn || waiting.isEmpty() ? (budget - inFlight) >> unitShift : 0;
        }

        /** The largest window that the path takes now. */
        public int pathPackets() {
            return path.size() >> unitShift;
        }

        /** Whether the round trip is so short that the peer's socket buffer is the limit, and pacing is of no use. */
        public boolean isPathShort() {
            return path.isShort();
        }

        public void onRoundTrip(long sentAt, long now) {
            path.onRoundTrip(sentAt, now);
            updateBudget();
        }

        public void onLoss(long now) {
            path.onLoss(now);
            updateBudget();
        }

        public boolean isContended() {
            return !waiting.isEmpty();
        }

        public void awaitTurn() {
            if (!waits) {
                waits = true;
                waiting.addLast(this);
            }
        }

        /** Says how many packets it has in flight. */
        public void hold(long packets) {
            int units = (int) packets << unitShift;
            inFlight += units - held;
            held = units;
            path.onInFlight(inFlight);
            if (hasTurnToGive() && !turns.isArmed()) {
                turns.armIn(0);
            }
        }

        public void leave() {
            waiting.remove(this);
            hold(0);
            if (--shares == 0) {
                onUnused.run();
            }
        }
    }
}
