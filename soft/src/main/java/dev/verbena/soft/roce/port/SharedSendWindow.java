package dev.verbena.soft.roce.port;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import java.util.ArrayDeque;

/**
 * Limits the packets that one progress group's connections to one host have in flight together.
 *
 * <p>Each connection has its own congestion window, but they all fill the same UDP socket buffer at the peer, and
 * together they could overflow it. So they share a budget of 1.25 times one full window. When that is used up,
 * connections that have more to send wait in a queue and are served round-robin.
 */
public final class SharedSendWindow {
    /** The budget, in units of which one full window has {@link #WINDOW}. One connection alone never reaches it. */
    private static final int LIMIT = 80;

    private static final int WINDOW = 64;

    private final Runnable onUnused;
    private final ArrayDeque<Share> waiting = new ArrayDeque<>();
    private final Timer turns;
    private int free = LIMIT;
    private int shares;

    /** {@code onUnused} is run when the last connection has left. */
    SharedSendWindow(ProgressGroup group, Runnable onUnused) {
        this.onUnused = onUnused;
        turns = group.newTimer(this::giveTurns);
    }

    /** Adds a connection whose own window has at most so many packets. {@code onTurn} is run when its turn comes. */
    Share join(int windowPackets, Runnable onTurn) {
        shares++;
        return new Share(WINDOW / windowPackets, onTurn);
    }

    /** A turn starts only when half a window is free, which is enough for one Read request. */
    private boolean hasTurnToGive() {
        return !waiting.isEmpty() && free >= WINDOW / 2;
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
        private final int unitsAPacket;
        private final Runnable onTurn;
        private int held;
        private boolean waits;
        private boolean hasTurn;

        private Share(int unitsAPacket, Runnable onTurn) {
            this.unitsAPacket = unitsAPacket;
            this.onTurn = onTurn;
        }

        /** The new packets that it may send now. */
        public int room() {
            return hasTurn || waiting.isEmpty() ? free / unitsAPacket : 0;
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
            free += held - (int) packets * unitsAPacket;
            held = (int) packets * unitsAPacket;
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
