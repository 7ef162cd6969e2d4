package dev.verbena.soft.sim;

import dev.verbena.soft.net.Acceptor;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;

/** A listening port. One with no group is a test's to accept from. */
public final class SimulatedAcceptor implements Acceptor {
    private final Simulation simulation;
    private final SimulatedGroup group;
    private final InetSocketAddress address;
    private final Runnable onCaller;
    private final ArrayDeque<SimulatedStream> callers = new ArrayDeque<>();
    private boolean paused;

    SimulatedAcceptor(Simulation simulation, SimulatedGroup group, InetSocketAddress address, Runnable onCaller)
            throws BindException {
        this.simulation = simulation;
        this.group = group;
        this.onCaller = onCaller;
        this.address =
                address.getPort() != 0 ? address : new InetSocketAddress(address.getAddress(), simulation.freePort());
        if (simulation.acceptors.putIfAbsent(this.address, this) != null) {
            throw new BindException("Address already in use");
        }
    }

    void offer(SimulatedStream caller) {
        caller.join(group);
        callers.add(caller);
    }

    void addSteps(List<Runnable> possible) {
        if (group != null && !paused && !callers.isEmpty()) {
            possible.add(() -> group.run(onCaller));
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public SimulatedStream accept() {
        return callers.poll();
    }

    @Override
    public void pause(boolean paused) {
        this.paused = paused;
    }

    @Override
    public void close() {
        simulation.acceptors.remove(address);
        callers.forEach(SimulatedStream::reset);
    }
}
