package dev.verbena.testkit;

import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Inspector;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.memory.SoftMemoryRegion;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.ResourceWatcher;
import dev.verbena.verbs.support.Addresses;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sits in a host's devices, and carries out its script there. */
final class Saboteur implements Inspector {
    private final String place;
    private final Script script;
    private final Leaks leaks;
    private final @Nullable Strictness strictness;
    private final Set<SoftQueuePair> queuePairs = ConcurrentHashMap.newKeySet();
    private final Set<ScriptedListener> listeners = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Failure death;

    Saboteur(String host, Script script, Leaks leaks, @Nullable Strictness strictness) {
        place = "on " + host;
        this.script = script;
        this.leaks = leaks;
        this.strictness = strictness;
    }

    /** Fails all that the host has, and whatever it makes from now on. */
    void kill(Failure failure) {
        death = failure;
        listeners.forEach(listener -> listener.fail(failure));
        queuePairs.forEach(queuePair -> queuePair.disconnect(failure));
    }

    boolean overrun(Predicate<CompletionQueue> chosen) {
        AtomicBoolean any = new AtomicBoolean();
        for (SoftQueuePair queuePair : queuePairs) {
            queuePair.group().run(() -> any.compareAndSet(false, queuePair.overrun(chosen, Script.INJECTED)));
        }
        return any.get();
    }

    @Override
    public ResourceWatcher resources() {
        return leaks;
    }

    @Override
    public void beforeMaking(Making what) throws RdmaException {
        Failure fatal = death;
        if (fatal != null) {
            throw fatal.toException();
        }
        Step step = switch (what) {
            case DOMAIN -> Step.CREATE_DOMAIN;
            case COMPLETION_QUEUE -> Step.CREATE_COMPLETION_QUEUE;
            case QUEUE_PAIR -> Step.CREATE_QUEUE_PAIR;
            case REGION -> Step.REGISTER_MEMORY;
            case LISTENER -> Step.LISTEN;
        };
        if (script.fails(step)) {
            throw step.failure(place).toException();
        }
    }

    @Override
    public void beforeCalling(InetSocketAddress peer) throws Fault {
        take(Step.RESOLVE_ROUTE, "to " + Addresses.format(peer));
        take(Step.SEND_REQUEST, "to " + Addresses.format(peer));
    }

    @Override
    public void beforeReady(InetSocketAddress peer) throws Fault {
        take(Step.READY_TO_USE, "for " + Addresses.format(peer));
    }

    private void take(Step step, String where) throws Fault {
        if (script.fails(step)) {
            throw Fault.of(step.failure(where));
        }
    }

    @Override
    public ListenerHandle listening(ListenerHandle listener) {
        ScriptedListener scripted = new ScriptedListener(listener, script, listeners::remove);
        listeners.add(scripted);
        Failure fatal = death;
        if (fatal != null) {
            scripted.fail(fatal);
        }
        return scripted;
    }

    @Override
    public void opened(SoftQueuePair queuePair) {
        queuePairs.add(queuePair);
    }

    @Override
    public void closed(SoftQueuePair queuePair) {
        queuePairs.remove(queuePair);
        if (strictness != null) {
            strictness.forget(queuePair);
        }
    }

    @Override
    public void closing(SoftMemoryRegion region) {
        Strictness strict = strictness;
        if (strict != null) {
            queuePairs.forEach(queuePair -> queuePair.group().run(() -> strict.checkUnused(region, queuePair)));
        }
    }

    @Override
    public void posted(SoftQueuePair queuePair, long number) {
        if (queuePair.state() != QueuePair.State.READY_TO_SEND
                || queuePair.sends().isDoomed()) {
            return;
        }
        Script.BadRequest bad = script.requests.next();
        if (bad != null) {
            Fault fault = queuePair
                    .sends()
                    .requestFault(number, bad.status(), bad.status().cause(), Script.INJECTED);
            queuePair.sends().doom(number, Fault.of(fault.failure().withVendorError(bad.vendorError())));
        } else if (strictness != null) {
            strictness.remember(queuePair, number);
        }
    }

    @Override
    public void rung(SoftQueuePair queuePair, boolean taken) {
        if (strictness != null) {
            strictness.checkSignalled(queuePair, taken);
        }
    }

    @Override
    public void returned(SoftQueuePair queuePair, long number) {
        if (strictness != null) {
            strictness.checkUnchanged(queuePair, number);
        }
    }

    @Override
    public boolean spoilsReceive(SoftQueuePair queuePair) {
        if (strictness != null) {
            strictness.overwriting(queuePair, queuePair.receives().current());
        }
        return script.receives.next() != null;
    }
}
