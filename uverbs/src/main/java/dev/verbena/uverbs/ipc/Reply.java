package dev.verbena.uverbs.ipc;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.uverbs.linux.Message;
import dev.verbena.uverbs.linux.Syscall;
import java.util.ArrayList;
import java.util.List;

/** The shim's {@code struct reply}, while a request is being served. */
final class Reply {
    private static final int BYTES = 16;

    private final Message message = new Message(BYTES);
    private final List<Integer> toClose = new ArrayList<>();
    private int wanted = -1;
    private int attached = -1;
    private long address;

    void want(int number) {
        wanted = number;
    }

    void attach(int descriptor, long numberAddress) {
        attached = descriptor;
        address = numberAddress;
    }

    void closeAfterSending(int descriptor) {
        toClose.add(descriptor);
    }

    /** Returns false if the program is gone, or has left earlier replies unread. */
    boolean send(int socket, int errno) {
        message.bytes().set(JAVA_INT, 0, wanted < 0 ? errno : 0);
        message.bytes().set(JAVA_INT, 4, wanted);
        message.bytes().set(JAVA_LONG, 8, address);
        boolean sent = message.send(socket, BYTES, errno == 0 ? attached : -1);
        toClose.forEach(Syscall::close);
        toClose.clear();
        wanted = -1;
        attached = -1;
        return sent;
    }
}
