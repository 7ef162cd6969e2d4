package dev.verbena.cli.serve;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Logs the callers that listeners drop before the server sees them. It takes all the events of each device. */
public final class DroppedCallers implements AutoCloseable {
    private static final Duration EVENT_WAIT = Duration.ofSeconds(1);

    private final RefusalLog log;
    private final Runnable stopServer;
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean closed;
    private volatile @Nullable Throwable failure;

    /** If events can no longer be read or logged, it runs {@code stopServer}, and {@link #close} then throws. */
    public DroppedCallers(RefusalLog log, Runnable stopServer) {
        this.log = log;
        this.stopServer = stopServer;
    }

    public void watch(Device device) {
        threads.add(Thread.ofPlatform().name("verbena-events").daemon().start(() -> readEvents(device)));
    }

    private void readEvents(Device device) {
        try {
            while (!closed) {
                device.pollEvent(EVENT_WAIT).ifPresent(this::logIfDropped);
                log.logCountsThatAreDue();
            }
        } catch (Throwable e) {
            if (!closed) {
                failure = e;
                stopServer.run();
            }
        }
    }

    private void logIfDropped(AsyncEvent event) {
        if (event.listener().isPresent()) {
            event.failure().ifPresent(why -> log.add(why.cause(), why.toString()));
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        threads.forEach(Thread::interrupt);
        Throwable cause = failure;
        if (cause != null) {
            throw new IOException("The server stopped, since it could no longer log refused callers: " + cause, cause);
        }
    }
}
