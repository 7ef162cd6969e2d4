package dev.verbena.srp.scsi;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** An I_T nexus: the unit attentions that are pending for one initiator. Safe from any thread. */
public final class Nexus implements AutoCloseable {
    private final LogicalUnits units;
    private final AtomicIntegerArray attentions;

    Nexus(LogicalUnits units) {
        this.units = units;
        this.attentions = new AtomicIntegerArray(units.size());
    }

    LogicalUnits units() {
        return units;
    }

    void raiseAttention(int unit) {
        attentions.set(unit, 1);
    }

    /** True for exactly one caller after a reset. */
    boolean takeAttention(int unit) {
        return attentions.get(unit) != 0 && attentions.compareAndSet(unit, 1, 0);
    }

    @Override
    public void close() {
        units.forget(this);
    }
}
