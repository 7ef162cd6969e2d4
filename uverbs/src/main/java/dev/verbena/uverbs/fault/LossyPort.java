package dev.verbena.uverbs.fault;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.net.UnbatchedPort;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A UDP port behind a {@link LossyLink} in each direction. A packet that the port sends to itself crosses only the
 * incoming link, so every packet meets the faults once. Only one group may use it.
 */
final class LossyPort extends UnbatchedPort {
    private static final int MAX_DATAGRAM_BYTES = 9000;

    private final DatagramPort real;
    private final ProgressGroup group;
    private final LossyLink incoming;
    private final LossyLink outgoing;
    private final DatagramBatch sending;
    private final DatagramBatch receiving;
    private final Timer sendTimer;
    private final Timer receiveTimer;
    private @Nullable Watch watch;

    LossyPort(DatagramPort real, ProgressGroup group, LossyLink incoming, LossyLink outgoing) {
        this.real = real;
        this.group = group;
        this.incoming = incoming;
        this.outgoing = outgoing;
        sending = real.newSendBatch(Arena.ofAuto(), 1, MAX_DATAGRAM_BYTES);
        receiving = real.newReceiveBatch(Arena.ofAuto(), MAX_DATAGRAM_BYTES);
        sendTimer = group.newTimer(() -> sendDue(group.now()));
        receiveTimer = group.newTimer(() -> {
            if (watch != null) {
                watch.wake();
            }
        });
    }

    Watch watch(Network network, Runnable handler) throws IOException {
        Watch ofSocket = network.watch(group, real, handler);
        watch = ofSocket;
        return new Watch() {
            @Override
            public void wake() {
                ofSocket.wake();
            }

            @Override
            public void noteWork() {
                ofSocket.noteWork();
            }

            @Override
            public void close() {
                // The last packets tell peers of the disconnects, and no timer will run after this.
                sendDue(Long.MAX_VALUE);
                sendTimer.cancel();
                receiveTimer.cancel();
                ofSocket.close();
            }
        };
    }

    @Override
    protected boolean send(ByteBuffer datagram, InetSocketAddress to) throws IOException {
        if (to.equals(address())) {
            return sendNow(datagram, to);
        }
        outgoing.offer(datagram, to, group.now());
        sendDue(group.now());
        return true;
    }

    private void sendDue(long now) {
        for (LossyLink.Packet packet = outgoing.pollDue(now); packet != null; packet = outgoing.pollDue(now)) {
            try {
                var _ = sendNow(ByteBuffer.wrap(packet.bytes()), packet.peer());
            } catch (IOException e) {
                // The sender was told that the packet had left. One that the socket does not take is lost on the way.
            }
        }
        if (!outgoing.isEmpty() && !sendTimer.isArmed()) {
            sendTimer.armIn(outgoing.nextDueAt() - now);
        }
    }

    private boolean sendNow(ByteBuffer datagram, InetSocketAddress to) throws IOException {
        int length = datagram.remaining();
        sending.clear();
        sending.window(DatagramBatch.HEADROOM, length).put(datagram);
        sending.add(to, DatagramBatch.HEADROOM, length, length);
        return real.send(sending, 0) > 0;
    }

    @Override
    public void receive(DatagramBatch into, int most) throws IOException {
        readSocket();
        super.receive(into, most);
        if (!incoming.isEmpty()) {
            receiveTimer.armIn(Math.max(0, incoming.nextDueAt() - group.now()));
        }
    }

    private void readSocket() throws IOException {
        real.receive(receiving, receiving.capacity());
        long now = group.now();
        for (int message = 0; message < receiving.size(); message++) {
            int size = receiving.segmentSize(message);
            for (int segment = 0; segment < receiving.segments(message); segment++) {
                int length = Math.min(size, receiving.length(message) - segment * size);
                if (length <= MAX_DATAGRAM_BYTES) {
                    ByteBuffer datagram = receiving.window(receiving.offset(message) + segment * size, length);
                    incoming.offer(datagram, receiving.peer(message), now);
                }
            }
        }
    }

    @Override
    protected @Nullable InetSocketAddress receive(ByteBuffer into) {
        LossyLink.Packet packet = incoming.pollDue(group.now());
        if (packet == null) {
            return null;
        }
        into.put(packet.bytes(), 0, Math.min(packet.bytes().length, into.remaining()));
        return packet.peer();
    }

    @Override
    public InetSocketAddress address() {
        return real.address();
    }

    @Override
    public int interfaceMtu() {
        return real.interfaceMtu();
    }

    @Override
    public int receiveBufferBytes() {
        return real.receiveBufferBytes();
    }

    @Override
    public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
        return real.probe(datagram, to);
    }

    @Override
    public void close() {
        real.close();
    }
}
