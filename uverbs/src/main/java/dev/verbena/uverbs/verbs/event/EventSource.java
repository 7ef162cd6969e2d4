package dev.verbena.uverbs.verbs.event;

import dev.verbena.soft.ib.IbEvent;

/** One object's events on one file. libibverbs does not free the object until it has acknowledged all that were read. */
public final class EventSource {
    private final EventFile file;
    private final int reader;
    private final long userHandle;
    private int raised;

    EventSource(EventFile file, int reader, long userHandle) {
        this.file = file;
        this.reader = reader;
        this.userHandle = userHandle;
    }

    public void raise(IbEvent event) {
        raise(event.code());
    }

    public void raiseCompletion() {
        raise(0);
    }

    private void raise(int type) {
        if (file.raise(userHandle, type)) {
            raised++;
        }
    }

    /** Takes back the unread events, which would point to freed memory, and returns how many the program has read. */
    public int finish() {
        return raised == 0 ? 0 : raised - file.withdraw(reader, userHandle);
    }
}
