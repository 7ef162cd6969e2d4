package dev.verbena.verbs.progress;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * The callback that a provider runs when an armed resource becomes ready. It passes the call on to every subscriber.
 */
public final class Notifier implements Runnable {
    private static final Runnable[] NONE = {};

    private final AtomicReference<Runnable[]> subscribers = new AtomicReference<>(NONE);

    /** The subscriber is called under a provider's locks, so it must only wake threads. */
    public void subscribe(Runnable subscriber) {
        subscribers.updateAndGet(
                all -> Stream.concat(Stream.of(all), Stream.of(subscriber)).toArray(Runnable[]::new));
    }

    public void unsubscribe(Runnable subscriber) {
        subscribers.updateAndGet(
                all -> Stream.of(all).filter(one -> !one.equals(subscriber)).toArray(Runnable[]::new));
    }

    @Override
    public void run() {
        for (Runnable subscriber : requireNonNull(subscribers.get())) {
            subscriber.run();
        }
    }
}
