package dev.verbena.uverbs.verbs.event;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.uverbs.abi.IbUserVerbs.CompEventDesc;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.linux.FileId;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A device's completion channels. No command destroys one: it ends when its descriptor is closed and no queue uses it. */
public final class CompletionChannels implements AutoCloseable {
    private final ProgressGroup group;
    private final EventLoop loop;
    private final int limit;
    private final Map<FileId, Channel> channels = new HashMap<>();

    public CompletionChannels(ProgressGroup group, EventLoop loop, int limit) {
        this.group = group;
        this.loop = loop;
        this.limit = limit;
    }

    /** Returns the program's end of a new channel, for the caller to pass on and close. */
    public int create() throws ErrnoException {
        if (channels.size() == limit) {
            throw new ErrnoException(Errno.EMFILE, "The device has its limit of " + limit + " completion channels.");
        }
        UnixSockets.Pair ends = UnixSockets.pair();
        try {
            Channel channel = new Channel(FileId.of(ends.theirs()), ends.ours());
            loop.watch(ends.ours(), channel::onReadable);
            channels.put(channel.id, channel);
            return ends.theirs();
        } catch (ErrnoException e) {
            Syscall.close(ends.ours());
            Syscall.close(ends.theirs());
            throw e;
        }
    }

    /** Finds the channel that a copy of a program's descriptor refers to, and takes over that copy. */
    public Channel acquire(int descriptor) throws ErrnoException {
        int spare = descriptor;
        try {
            Channel channel = channels.get(FileId.of(descriptor));
            if (channel == null) {
                throw new ErrnoException(Errno.EBADF, "The descriptor is not a completion channel.");
            }
            if (channel.users++ == 0) {
                channel.reader = descriptor;
                spare = -1;
            }
            return channel;
        } finally {
            Syscall.close(spare);
        }
    }

    public int size() {
        return channels.size();
    }

    @Override
    public void close() {
        List.copyOf(channels.values()).forEach(Channel::onHangUp);
    }

    /** While queues use it we hold the program's end too, to take back their unread events. */
    public final class Channel {
        private final FileId id;
        private final int socket;
        private final EventFile file;
        private int reader = -1;
        private int users;
        private boolean hungUp;

        private Channel(FileId id, int socket) {
            this.id = id;
            this.socket = socket;
            file = new EventFile(group, socket, CompEventDesc.STRUCT);
        }

        public EventSource newSource(long userHandle) {
            return new EventSource(file, reader, userHandle);
        }

        /** Ends the use that {@link #acquire} began. */
        public void release() {
            if (--users == 0) {
                Syscall.close(reader);
                closeIfDone();
            }
        }

        private void onReadable() {
            if (file.hasHungUp()) {
                onHangUp();
            }
        }

        /** With {@code shutdown}, a program can hang up on a channel that is still in use. */
        private void onHangUp() {
            if (!hungUp) {
                hungUp = true;
                loop.forget(socket);
                closeIfDone();
            }
        }

        private void closeIfDone() {
            if (hungUp && users == 0) {
                channels.remove(id);
                file.close();
            }
        }
    }
}
