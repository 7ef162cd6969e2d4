package dev.verbena.uverbs.verbs.event;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbEvent;
import dev.verbena.uverbs.abi.IbUserVerbs.AsyncEventDesc;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.util.function.Consumer;

/** A context's asynchronous events. */
public final class AsyncEvents implements AutoCloseable {
    private final IbDevice device;
    private final EventFile file;
    private final int reader;
    private final Consumer<IbEvent> portHandler;

    public AsyncEvents(IbDevice device) throws ErrnoException {
        UnixSockets.Pair ends = UnixSockets.pair();
        this.device = device;
        file = new EventFile(device.group(), ends.ours(), AsyncEventDesc.STRUCT);
        reader = ends.theirs();
        portHandler = new EventSource(file, reader, IbDevice.PORT_NUM)::raise;
        device.addEventHandler(portHandler);
    }

    /** The descriptor that the program gets a copy of. */
    public int reader() {
        return reader;
    }

    public EventSource newSource(long userHandle) {
        return new EventSource(file, reader, userHandle);
    }

    @Override
    public void close() {
        device.removeEventHandler(portHandler);
        file.close();
        Syscall.close(reader);
    }
}
