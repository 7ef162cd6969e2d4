package dev.verbena.nio.transport;

import dev.verbena.nio.option.OptionDefaults;
import dev.verbena.nio.option.OptionValues;
import dev.verbena.nio.selector.EventSources;
import dev.verbena.sdp.cm.EstablishedStream;
import dev.verbena.sdp.protocol.StreamSettings;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.SdpStream;
import dev.verbena.verbs.support.Timeouts;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** An SDP stream. A call in non-blocking mode goes straight to the stream, and takes no lock here. */
public final class RdmaTransport implements Transport {
    private final String provider;
    private final SdpStream stream;
    private final InetSocketAddress local;
    private final InetSocketAddress remote;
    private final OptionValues options;
    private final OptionDefaults defaults;
    private final @Nullable Closeable portHolder;
    private final ReentrantLock readLock = new ReentrantLock();
    private final ReentrantLock writeLock = new ReentrantLock();
    private StreamSettings settings = StreamSettings.DEFAULTS;
    private volatile boolean blocking = true;
    private volatile boolean outputShutdown;
    private volatile boolean closed;

    /** The port holder is a bound TCP socket, which keeps others from taking the local port until this is closed. */
    public RdmaTransport(
            String provider,
            EstablishedStream established,
            OptionValues options,
            OptionDefaults defaults,
            @Nullable Closeable portHolder) {
        this.provider = provider;
        stream = established.stream();
        local = established.local();
        remote = established.remote();
        this.options = options;
        this.defaults = defaults;
        this.portHolder = portHolder;
    }

    @Override
    public String provider() {
        return provider;
    }

    @Override
    public InetSocketAddress local() {
        return local;
    }

    @Override
    public InetSocketAddress remote() {
        return remote;
    }

    @Override
    public EventSources sources() {
        return EventSources.ofStream(stream);
    }

    @Override
    public int readyOps() {
        return EventSources.readyOps(stream);
    }

    @Override
    public boolean isOpen() {
        return !closed;
    }

    /** As in the JDK, this waits for the blocking calls that are in progress. */
    @Override
    public void configureBlocking(boolean block) {
        readLock.lock();
        try {
            writeLock.lock();
            try {
                blocking = block;
            } finally {
                writeLock.unlock();
            }
        } finally {
            readLock.unlock();
        }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (blocking) {
            return (int) readBlocking(new ByteBuffer[] {target}, 0, 1, Timeouts.FOREVER);
        }
        try {
            int read = stream.tryRead(target);
            return read < 0 && !target.hasRemaining() ? 0 : (int) checkEnd(read);
        } catch (SocketException e) {
            throw translate(e);
        }
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        if (blocking) {
            return readBlocking(targets, offset, length, Timeouts.FOREVER);
        }
        try {
            long read = stream.tryRead(targets, offset, length);
            return read < 0 && !hasRemaining(targets, offset, length) ? 0 : checkEnd(read);
        } catch (SocketException e) {
            throw translate(e);
        }
    }

    @Override
    public int read(byte[] array, int offset, int length, int timeoutMillis) throws IOException {
        long nanos = timeoutMillis == 0 ? Timeouts.FOREVER : TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        return (int) readBlocking(new ByteBuffer[] {ByteBuffer.wrap(array, offset, length)}, 0, 1, nanos);
    }

    private long readBlocking(ByteBuffer[] targets, int offset, int length, long nanos) throws IOException {
        readLock.lock();
        try {
            beginBlocking();
            if (!hasRemaining(targets, offset, length)) {
                return 0;
            }
            long deadline = System.nanoTime() + nanos;
            long read = stream.tryRead(targets, offset, length);
            while (read == 0) {
                if (!await(Pollable.READABLE, Math.max(0, deadline - System.nanoTime()))) {
                    throw new SocketTimeoutException("Read timed out");
                }
                read = stream.tryRead(targets, offset, length);
            }
            return checkEnd(read);
        } catch (SocketException e) {
            throw translate(e);
        } finally {
            readLock.unlock();
        }
    }

    @Override
    public int available() throws IOException {
        return stream.available();
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        if (blocking) {
            return (int) writeBlocking(new ByteBuffer[] {source}, 0, 1);
        }
        try {
            return stream.tryWrite(source);
        } catch (SocketException e) {
            throw translateWrite(e);
        }
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        if (blocking) {
            return writeBlocking(sources, offset, length);
        }
        try {
            return stream.tryWrite(sources, offset, length);
        } catch (SocketException e) {
            throw translateWrite(e);
        }
    }

    private long writeBlocking(ByteBuffer[] sources, int offset, int length) throws IOException {
        writeLock.lock();
        try {
            beginBlocking();
            long written = stream.tryWrite(sources, offset, length);
            while (hasRemaining(sources, offset, length)) {
                await(Pollable.WRITABLE, Timeouts.FOREVER);
                written += stream.tryWrite(sources, offset, length);
            }
            return written;
        } catch (SocketException e) {
            throw translateWrite(e);
        } finally {
            writeLock.unlock();
        }
    }

    @Override
    public long transferFrom(FileChannel file, long position, long count) throws IOException {
        try {
            return blocking ? transferBlocking(file, position, count) : stream.tryTransferFrom(file, position, count);
        } catch (SocketException e) {
            throw translateWrite(e);
        }
    }

    private long transferBlocking(FileChannel file, long position, long count) throws IOException {
        writeLock.lock();
        try {
            beginBlocking();
            long sent = 0;
            while (sent < count) {
                long bytes = stream.tryTransferFrom(file, position + sent, count - sent);
                if (bytes > 0) {
                    sent += bytes;
                } else if (position + sent >= file.size()) {
                    break;
                } else {
                    await(Pollable.WRITABLE, Timeouts.FOREVER);
                }
            }
            return sent;
        } finally {
            writeLock.unlock();
        }
    }

    private static boolean hasRemaining(ByteBuffer[] buffers, int offset, int length) {
        // The buffers are used in order, so the last is the likeliest to have something left.
        for (int index = offset + length - 1; index >= offset; index--) {
            if (buffers[index].hasRemaining()) {
                return true;
            }
        }
        return false;
    }

    private void beginBlocking() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        if (Thread.currentThread().isInterrupted()) {
            throw closeByInterrupt();
        }
    }

    private boolean await(int events, long nanos) throws IOException {
        boolean ready;
        try {
            ready = stream.await(events, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw closeByInterrupt();
        }
        if (closed) {
            throw new AsynchronousCloseException();
        }
        if (Thread.currentThread().isInterrupted()) {
            throw closeByInterrupt();
        }
        return ready;
    }

    private ClosedByInterruptException closeByInterrupt() throws IOException {
        close();
        return new ClosedByInterruptException();
    }

    private static long checkEnd(long read) {
        if (read < 0) {
            JvmExit.parkIfHalting();
        }
        return read;
    }

    private IOException translate(SocketException e) {
        JvmExit.parkIfHalting();
        return closed ? new AsynchronousCloseException() : e;
    }

    private IOException translateWrite(SocketException e) {
        return outputShutdown ? new AsynchronousCloseException() : translate(e);
    }

    @Override
    public void sendUrgentData(int data) throws IOException {
        throw new SocketException("Urgent data is not supported over RDMA");
    }

    @Override
    public void shutdownInput() {
        stream.shutdownInput();
    }

    @Override
    public void shutdownOutput() {
        outputShutdown = true;
        stream.shutdownOutput();
    }

    @Override
    public <T> void setOption(SocketOption<T> option, T value) {
        options.set(option, value);
        applyOptions();
    }

    /** Called under the channel's lock. */
    public void applyOptions() {
        StreamSettings wanted = options.streamSettings();
        if (!wanted.equals(settings)) {
            settings = wanted;
            stream.configure(wanted);
        }
    }

    @Override
    public <T> T getOption(SocketOption<T> option) throws IOException {
        return options.get(option, defaults);
    }

    @Override
    public long bytesSent() {
        return stream.bytesSent();
    }

    @Override
    public long bytesReceived() {
        return stream.bytesReceived();
    }

    @Override
    public void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (portHolder) {
            int linger = options.lingerSeconds();
            if (linger == 0) {
                stream.abort();
                return;
            }
            stream.close();
            long nanos = linger > 0 && blocking ? TimeUnit.SECONDS.toNanos(linger) : JvmExit.lingerNanos();
            if (nanos > 0) {
                stream.linger(nanos);
            }
        }
    }
}
