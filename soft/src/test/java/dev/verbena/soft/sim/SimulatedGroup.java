package dev.verbena.soft.sim;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.sync.LockCondition;
import java.util.List;

/** A progress group with no thread: waiting is what runs the simulation. */
final class SimulatedGroup extends ProgressGroup {
    private final Simulation simulation;

    SimulatedGroup(Simulation simulation, int index) {
        super(index);
        this.simulation = simulation;
    }

    long nextDeadline() {
        return timers.nextDeadline();
    }

    void addSteps(List<Runnable> possible) {
        if (nextDeadline() <= now()) {
            possible.add(() -> run(() -> timers.runDue(now())));
        }
    }

    @Override
    public long now() {
        return simulation.now();
    }

    @Override
    public void step(long now, boolean idle) {
        simulation.step();
    }

    @Override
    public boolean beginSpin() {
        return false;
    }

    @Override
    public void park(long nanos) {
        simulation.advance(now() + nanos);
    }

    @Override
    public void await(LockCondition condition, long deadline) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        simulation.advance(deadline);
    }

    @Override
    protected void onWaiterWoken() {}

    @Override
    protected void deadlineMoved(long deadline) {}

    @Override
    public void close() {
        simulation.closeGroup(this);
    }
}
