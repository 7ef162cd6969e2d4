package dev.verbena.soft.capture;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.ByteStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stream whose bytes also go to a capture. */
public final class RecordedStream implements ByteStream {
    private final ByteStream stream;
    private final PcapWriter capture;
    private final Framing framing;
    private final boolean isClient;
    private final int trafficClass;
    private @Nullable TcpFlow flow;
    private long sent;
    private long received;
    private boolean closed;

    public RecordedStream(ByteStream stream, PcapWriter capture, Framing framing, boolean isClient, int trafficClass) {
        this.stream = stream;
        this.capture = capture;
        this.framing = framing;
        this.isClient = isClient;
        this.trafficClass = trafficClass;
    }

    /** The flow is joined late, because a client has no local address until it is connected. */
    private TcpFlow.Direction direction(boolean outward) {
        if (flow == null) {
            flow = isClient
                    ? capture.join(localAddress(), remoteAddress(), framing, true, trafficClass)
                    : capture.join(remoteAddress(), localAddress(), framing, false, trafficClass);
        }
        return outward == isClient ? flow.fromClient : flow.toClient;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int[] starts = {into.position()};
        return (int) noteRead(stream.read(into), new ByteBuffer[] {into}, starts);
    }

    @Override
    public long read(ByteBuffer[] into) throws IOException {
        int[] starts = positions(into, into.length);
        return noteRead(stream.read(into), into, starts);
    }

    private long noteRead(long count, ByteBuffer[] buffers, int[] starts) {
        if (count < 0) {
            direction(false).end(IpPackets.FIN);
        } else if (count > 0) {
            received = report(direction(false), received, buffers, starts);
        }
        return count;
    }

    @Override
    public long write(ByteBuffer[] from, int count) throws IOException {
        int[] starts = positions(from, count);
        // This end joins the flow first, or a peer in this process could record these bytes without our traffic class.
        TcpFlow.Direction outward = direction(true);
        long taken = stream.write(from, count);
        sent = report(outward, sent, from, starts);
        return taken;
    }

    private static int[] positions(ByteBuffer[] buffers, int count) {
        return Stream.of(buffers).limit(count).mapToInt(ByteBuffer::position).toArray();
    }

    private static long report(TcpFlow.Direction direction, long offset, ByteBuffer[] buffers, int[] starts) {
        long reached = offset;
        for (int index = 0; index < starts.length; index++) {
            int moved = buffers[index].position() - starts[index];
            direction.report(reached, buffers[index].slice(starts[index], moved));
            reached += moved;
        }
        return reached;
    }

    @Override
    public void shutdownOutput() throws IOException {
        direction(true).end(IpPackets.FIN);
        stream.shutdownOutput();
    }

    @Override
    public void close() {
        end(IpPackets.FIN);
        stream.close();
    }

    @Override
    public void reset() {
        end(IpPackets.RESET);
        stream.reset();
    }

    private void end(int flag) {
        if (flow != null && !closed) {
            closed = true;
            direction(true).end(flag);
            capture.leave(flow);
        }
    }

    @Override
    public boolean finishConnect() throws IOException {
        return stream.finishConnect();
    }

    @Override
    public InetSocketAddress localAddress() {
        return stream.localAddress();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return stream.remoteAddress();
    }

    @Override
    public int segmentBytes() {
        return stream.segmentBytes();
    }

    @Override
    public boolean prefersLargeReads() {
        return stream.prefersLargeReads();
    }

    @Override
    public void wantWrite(boolean wanted) {
        stream.wantWrite(wanted);
    }

    @Override
    public void ignoreInput() {
        stream.ignoreInput();
    }

    @Override
    public void setHandler(Handler handler) {
        stream.setHandler(handler);
    }

    @Override
    public void leave() {
        stream.leave();
    }

    @Override
    public void join(ProgressGroup group) throws IOException {
        stream.join(group);
    }
}
