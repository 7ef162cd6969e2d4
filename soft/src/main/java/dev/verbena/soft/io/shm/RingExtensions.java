package dev.verbena.soft.io.shm;

import dev.verbena.soft.loop.Timer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rings of a busy connection their large data areas, and takes them back when it is idle. An extension is a
 * file of its own, because Java can free shared memory only by unmapping all of a file.
 *
 * <p>The writer makes the file and offers it. It goes on using the small area until the reader has mapped the file, so
 * a reader that has no descriptor or mapping to spare only slows the connection down.
 */
final class RingExtensions implements RingWriter.Backing {
    /** An extension is released after one to two such periods with little traffic. */
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A quarter of Linux's default {@code vm.max_map_count}. A JVM that reaches that limit can crash. */
    private static final int MAX_MAPPED = 16_384;

    private static final AtomicInteger MAPPED = new AtomicInteger();

    private final ShmStream stream;
    private final PortSpace space;
    private @Nullable RingFile inbound;
    private @Nullable RingFile outbound;
    private boolean offered;
    private @Nullable Timer idleCheck;

    RingExtensions(ShmStream stream, PortSpace space) {
        this.stream = stream;
        this.space = space;
    }

    @Override
    public boolean requestExtension() {
        if (MAPPED.get() >= MAX_MAPPED || !space.canSpare(Ring.PAGE)) {
            return false;
        }
        Path name = stream.extensionName(true);
        try {
            outbound = RingFile.create(space, name, Ring.MAX_DATA, Ring.PAGE);
        } catch (IOException e) {
            PortSpace.remove(name);
            return false;
        }
        MAPPED.incrementAndGet();
        offered = true;
        stream.notifyPeer(PeerNotification.EXTENSION_OFFERED);
        return true;
    }

    @Override
    public boolean allocate(int offset, int length) {
        return outbound != null && space.canSpare(length) && outbound.allocate(offset, length);
    }

    void onOffered() {
        releaseInbound();
        Path name = stream.extensionName(false);
        PeerNotification answer = PeerNotification.EXTENSION_DECLINED;
        try {
            if (MAPPED.get() < MAX_MAPPED) {
                inbound = RingFile.open(space, name, Ring.MAX_DATA);
                MAPPED.incrementAndGet();
                stream.reader.setExtension(inbound.bytes);
                answer = PeerNotification.EXTENSION_MAPPED;
            }
        } catch (IOException e) {
            // The peer offers another later, if it still needs one.
        }
        PortSpace.remove(name);
        stream.notifyPeer(answer);
    }

    void onMapped() {
        if (offered && outbound != null) {
            offered = false;
            stream.writer.extend(outbound.bytes);
            scheduleIdleCheck();
        }
    }

    void onDeclined() {
        if (offered) {
            releaseOutbound();
            stream.writer.extensionDeclined();
        }
    }

    private void scheduleIdleCheck() {
        if (idleCheck == null) {
            idleCheck = stream.selector().group().newTimer(this::checkIdle);
        }
        idleCheck.armIn(IDLE_NANOS);
    }

    private void checkIdle() {
        if (stream.writer.leaveExtensionIfIdle()) {
            stream.notifyPeer(PeerNotification.EXTENSION_RELEASED);
            releaseOutbound();
        } else {
            scheduleIdleCheck();
        }
    }

    void releaseInbound() {
        if (inbound != null) {
            stream.reader.setExtension(null);
            unmap(inbound);
            inbound = null;
        }
    }

    private void releaseOutbound() {
        if (offered) {
            offered = false;
            PortSpace.remove(stream.extensionName(true));
        }
        if (idleCheck != null) {
            idleCheck.cancel();
            idleCheck = null;
        }
        if (outbound != null) {
            unmap(outbound);
            outbound = null;
        }
    }

    private static void unmap(RingFile file) {
        MAPPED.decrementAndGet();
        file.close();
    }

    void close() {
        releaseInbound();
        releaseOutbound();
    }
}
