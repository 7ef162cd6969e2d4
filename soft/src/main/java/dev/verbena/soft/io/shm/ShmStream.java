package dev.verbena.soft.io.shm;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.io.nio.ChannelSelector;
import dev.verbena.soft.io.nio.Selectable;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.NetworkException;
import dev.verbena.verbs.sync.CarrierPinning;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A connection in shared memory. The bytes cross the rings. The socket carries {@link PeerNotification}s. If it
 * closes with neither a FIN nor a reset, the peer's process has died.
 */
final class ShmStream implements ByteStream, Selectable {
    final RingReader reader;
    final RingWriter writer;
    private final ShmNetwork network;
    private final SocketChannel socket;
    private final RingFile file;
    private final Ring inbound;
    private final Ring outbound;
    private final RingExtensions extensions;
    private final Path listener;
    private final long ringId;
    private final boolean client;
    private InetSocketAddress local;
    private InetSocketAddress remote;
    private ShmSelector selector;
    private @Nullable SelectionKey key;
    private @Nullable Handler handler;

    /** At the server, where the client's port is given back. */
    private @Nullable ClientPorts clientPorts;

    private boolean wantRead = true;
    private boolean wantWrite;
    private boolean polled;
    private int idleSelections;
    private boolean heard;
    private boolean sentEnd;
    private boolean peerSentFin;
    private boolean peerSentReset;
    private boolean socketEnded;
    private boolean closed;

    private ShmStream(
            ShmNetwork network,
            ProgressGroup group,
            SocketChannel socket,
            ShmHello hello,
            Path listener,
            RingFile file,
            boolean client) {
        this.network = network;
        selector = network.selectorOf(group);
        this.socket = socket;
        this.file = file;
        this.listener = listener;
        this.client = client;
        ringId = hello.ringId();
        local = client ? hello.source() : hello.destination();
        remote = client ? hello.destination() : hello.source();
        outbound = new Ring(file.bytes, client ? 0 : 1);
        inbound = new Ring(file.bytes, client ? 1 : 0);
        Runnable doorbell = () -> notifyPeer(PeerNotification.DOORBELL);
        extensions = new RingExtensions(this, network.space());
        reader = new RingReader(inbound, doorbell);
        writer = new RingWriter(outbound, extensions, doorbell);
    }

    /** Takes over a socket that is connected to a listener. */
    static ShmStream connect(
            ShmNetwork network,
            ProgressGroup group,
            SocketChannel socket,
            ShmHello hello,
            Path listener,
            Handler handler)
            throws IOException {
        Path fileName = PortSpace.ringFile(listener, hello.ringId());
        RingFile file = null;
        try {
            network.space().checkPeer(socket);
            sendHello(socket, hello);
            file = RingFile.create(network.space(), fileName, Ring.MAPPING_BYTES, Ring.MAPPING_BYTES);
            ShmStream stream = new ShmStream(network, group, socket, hello, listener, file, true);
            stream.handler = handler;
            stream.wantWrite = true;
            stream.notifyPeer(PeerNotification.DOORBELL);
            stream.join(group);
            return stream;
        } catch (IOException e) {
            ChannelSelector.closeQuietly(socket);
            PortSpace.remove(fileName);
            if (file != null) {
                file.close();
            }
            throw e;
        }
    }

    private static void sendHello(SocketChannel socket, ShmHello hello) throws NetworkException {
        try {
            socket.write(hello.encode());
        } catch (IOException e) {
            throw ShmErrors.unanswered();
        }
    }

    /** Opens the client's ring file. If that fails, the caller still owns the socket. */
    static ShmStream accept(
            ShmNetwork network,
            ProgressGroup group,
            SocketChannel socket,
            ShmHello hello,
            Path listener,
            ClientPorts ports)
            throws IOException {
        Path fileName = PortSpace.ringFile(listener, hello.ringId());
        RingFile file = RingFile.open(network.space(), fileName, Ring.MAPPING_BYTES);
        try {
            PortSpace.remove(fileName);
            ShmStream stream = new ShmStream(network, group, socket, hello, listener, file, false);
            stream.assignClientPort(ports);
            stream.joinOrClose(group);
            return stream;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Closing gives the client's port back. */
    private void joinOrClose(ProgressGroup group) throws IOException {
        try {
            join(group);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    private void assignClientPort(ClientPorts ports) throws NetworkException {
        remote = new InetSocketAddress(remote.getAddress(), ports.take(remote.getPort()));
        clientPorts = ports;
        inbound.setClientPort(remote.getPort());
    }

    ShmSelector selector() {
        return selector;
    }

    /** The name of the extension of the ring that this end writes, or of the other. */
    Path extensionName(boolean ofOutbound) {
        return PortSpace.extensionFile(listener, ringId, ofOutbound == client ? 0 : 1);
    }

    /** Tells the handler of what the rings hold, and returns whether that was anything. */
    boolean poll() {
        boolean readable = isReadable();
        if (readable && handler != null) {
            handler.onReadable();
        }
        boolean writable = wantWrite && isWritable();
        if (writable && handler != null) {
            handler.onWritable();
        }
        if (readable || writable) {
            idleSelections = 0;
            return true;
        }
        return false;
    }

    private boolean isReadable() {
        return wantRead && (reader.isReadable() || peerSentFin || socketEnded);
    }

    private boolean isWritable() {
        return socketEnded || writer.isWritable();
    }

    /** Asks the peer for doorbells, and returns true, unless the stream has work or has had some too recently. */
    boolean armIfIdleFor(int selections) {
        if (idleSelections++ < selections) {
            return false;
        }
        if (wantRead) {
            inbound.arm(Ring.Event.DATA);
        }
        if (wantWrite) {
            outbound.arm(Ring.Event.ROOM);
        }
        polled = isReadable() || (wantWrite && isWritable());
        return !polled;
    }

    private void startPolling() {
        idleSelections = 0;
        if (!polled && key != null) {
            polled = true;
            inbound.disarm(Ring.Event.DATA);
            selector.startPolling(this);
        }
    }

    @Override
    public void serve(int readyOps) {
        try {
            ByteBuffer notifications = selector.notificationsIn.clear();
            int count = socket.read(notifications);
            for (int index = 0; index < count; index++) {
                onNotification(PeerNotification.of(notifications.get(index)));
            }
            socketEnded = count < 0;
        } catch (IOException e) {
            // The peer closed its socket with doorbells unread. What it sent before that has been read.
            socketEnded = true;
        }
        if (socketEnded) {
            selector.setInterest(requireNonNull(key), 0);
        }
        startPolling();
    }

    private void onNotification(PeerNotification notification) {
        switch (notification) {
            case DOORBELL -> {}
            case FIN -> peerSentFin = true;
            case RESET -> peerSentReset = true;
            case EXTENSION_OFFERED -> extensions.onOffered();
            case EXTENSION_MAPPED -> extensions.onMapped();
            case EXTENSION_DECLINED -> extensions.onDeclined();
            case EXTENSION_RELEASED -> extensions.releaseInbound();
        }
    }

    void notifyPeer(PeerNotification notification) {
        try {
            // A peer reads its notifications as it asks for doorbells, so only a faulty one lets the socket fill up.
            socket.write(
                    selector.notificationOut.clear().put(notification.code()).flip());
        } catch (IOException e) {
            // The peer has closed its socket, which reading ours will show.
        }
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        checkOpen();
        int count = reader.read(into);
        heard |= count > 0;
        return count > 0 ? count : nothingToRead();
    }

    @Override
    public long read(ByteBuffer[] into) throws IOException {
        checkOpen();
        long count = 0;
        for (ByteBuffer buffer : into) {
            count += reader.read(buffer);
            if (buffer.hasRemaining()) {
                break;
            }
        }
        heard |= count > 0;
        return count > 0 ? count : nothingToRead();
    }

    /** A closed stream has no mapping, and fails as a closed socket does. */
    private void checkOpen() throws ClosedChannelException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }

    /** The end was noted before the ring was found empty, so no data can still be on its way. */
    private int nothingToRead() throws NetworkException {
        if (!(peerSentFin || socketEnded) || reader.isReadable()) {
            return 0;
        }
        if (peerSentFin) {
            return -1;
        }
        throw peerGone();
    }

    private NetworkException peerGone() {
        if (peerSentFin || peerSentReset) {
            return ShmErrors.peerReset();
        }
        return client && !heard ? ShmErrors.unanswered() : ShmErrors.peerDied();
    }

    @Override
    public long write(ByteBuffer[] from, int count) throws IOException {
        checkOpen();
        if (socketEnded) {
            throw peerGone();
        }
        return writer.write(from, count);
    }

    @Override
    public boolean connectsAtOnce() {
        return true;
    }

    @Override
    public boolean finishConnect() {
        return true;
    }

    @Override
    public InetSocketAddress localAddress() {
        if (client && heard && !closed) {
            local = new InetSocketAddress(local.getAddress(), outbound.clientPort());
        }
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public int segmentBytes() {
        return Integer.MAX_VALUE;
    }

    @Override
    public void wantWrite(boolean wanted) {
        wantWrite = wanted;
        if (wanted) {
            startPolling();
        }
    }

    @Override
    public void ignoreInput() {
        wantRead = false;
    }

    @Override
    public void setHandler(Handler handler) {
        this.handler = handler;
    }

    @Override
    public void leave() {
        if (key != null) {
            CarrierPinning.run(key::cancel);
            key = null;
            handler = null;
            wantWrite = false;
            if (polled) {
                polled = false;
                selector.stopPolling(this);
            }
            selector.group().selectionChanged();
        }
    }

    @Override
    public void join(ProgressGroup group) throws IOException {
        selector = network.selectorOf(group);
        key = selector.register(socket, socketEnded ? 0 : SelectionKey.OP_READ, this);
        startPolling();
    }

    @Override
    public void shutdownOutput() {
        sendEnd(PeerNotification.FIN);
    }

    private void sendEnd(PeerNotification how) {
        if (!sentEnd) {
            sentEnd = true;
            notifyPeer(how);
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        sendEnd(PeerNotification.FIN);
        leave();
        ChannelSelector.closeQuietly(socket);
        extensions.close();
        file.close();
        if (clientPorts != null) {
            clientPorts.release(remote.getPort());
        }
        if (client && !heard) {
            // The server never got as far as removing the name.
            PortSpace.remove(PortSpace.ringFile(listener, ringId));
        }
        if (!peerSentFin && !peerSentReset) {
            // The peer may have been killed while it offered an extension.
            PortSpace.remove(extensionName(false));
        }
    }

    @Override
    public void reset() {
        sendEnd(PeerNotification.RESET);
        close();
    }

    @Override
    public void onGroupClosed() {
        close();
    }
}
