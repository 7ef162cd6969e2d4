package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.verbs.event.CompletionChannels;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What the open files of {@code uverbs0} share: the device, its limits and its completion channels. */
public final class UverbsDevice implements AutoCloseable {
    final IbDevice device;
    final Limits limits = new Limits();
    final CompletionChannels channels;
    final DoorbellPoller poller;
    final MemorySegment scratch = Arena.ofAuto().allocate(Command.SCRATCH_BYTES, Long.BYTES);

    @Nullable
    CommandReporter reporter;

    /** @param loop tells us when a program closes a completion channel */
    public UverbsDevice(IbDevice device, EventLoop loop) {
        this.device = device;
        poller = new DoorbellPoller(device);
        channels = new CompletionChannels(device.group(), loop, Limits.MAX_COMPLETION_CHANNELS);
    }

    /** It applies to the files that are opened from now on. */
    public void setReporter(CommandReporter reporter) {
        this.reporter = reporter;
    }

    public DeviceFile.Uverbs open() throws ErrnoException {
        return new UverbsFile(this);
    }

    /** How many open files, verbs objects and completion channels the programs hold. */
    public int objectsInUse() {
        return limits.objectsInUse() + channels.size();
    }

    /** The files must have been closed. */
    @Override
    public void close() {
        channels.close();
    }
}
