package dev.verbena.soft.iwarp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.SimulatedAcceptor;
import dev.verbena.soft.sim.SimulatedStream;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One of our devices on a simulated network, with a queue pair for a test to talk to in raw bytes. */
final class IwarpRig implements AutoCloseable {
    static final Duration LONG = Duration.ofMinutes(10);
    static final byte[] NOTHING = {};

    final Simulation simulation;
    final Device device;
    final Listener listener;
    final CompletionQueue queue;
    final QueuePair queuePair;
    private SimulatedStream stream;
    private boolean ended;

    IwarpRig() throws RdmaException {
        this(DeviceOptions.defaults());
    }

    IwarpRig(DeviceOptions options) throws RdmaException {
        this(0, options);
    }

    IwarpRig(long seed, DeviceOptions options) throws RdmaException {
        simulation = new Simulation(seed);
        device = simulation.device(1, options);
        listener = device.listen(7471);
        queue = device.createCompletionQueue(256);
        queuePair = device.domain()
                .createQueuePair(queue, QueuePairOptions.defaults().withReadDepths(4, 4));
    }

    /** The test calls the listener, and sends these bytes. */
    void call(byte[] bytes) throws IOException {
        stream = simulation.call(listener.address());
        send(bytes);
    }

    /** The test calls with this request, the queue pair accepts, and this is its reply. */
    byte[] accept(byte[] request) throws Exception {
        call(request);
        listener.take(LONG).accept(queuePair, NOTHING);
        return received();
    }

    /** The test calls as Linux's siw does, and sends a first frame, so that both ends may send. */
    void acceptAndOpen(boolean crc) throws Exception {
        accept(IwarpWire.request(IwarpWire.ENHANCED | (crc ? IwarpWire.CRC : 0), 2, IwarpWire.depths(4, 4, 0)));
        send(IwarpWire.write(1, 0, NOTHING));
    }

    /** The queue pair calls the test, and this is its request. */
    byte[] dial(byte[] privateData) throws IOException {
        SimulatedAcceptor port = simulation.listen(new InetSocketAddress(Simulation.host(2), 7471));
        queuePair.beginConnect(port.address(), privateData, Duration.ofSeconds(5));
        stream = port.accept();
        return received();
    }

    void send(byte[]... parts) throws IOException {
        ByteBuffer[] bytes = {ByteBuffer.wrap(IwarpWire.join(parts))};
        while (bytes[0].hasRemaining()) {
            assertThat(stream.write(bytes, 1)).as("bytes taken").isPositive();
            simulation.settle();
        }
    }

    /** All that has been sent to the test since the last call. */
    byte[] received() {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] chunk = new byte[1 << 16];
        try {
            int count;
            do {
                simulation.settle();
                count = stream.read(ByteBuffer.wrap(chunk));
                all.write(chunk, 0, Math.max(0, count));
            } while (count > 0);
            ended = count < 0;
        } catch (IOException e) {
            ended = true;
        }
        return all.toByteArray();
    }

    List<byte[]> frames() {
        return IwarpWire.frames(received());
    }

    /** Whether {@link #received} has met the end of the stream. */
    boolean hasEnded() {
        return ended;
    }

    void hangUp() {
        stream.close();
        simulation.settle();
    }

    /** Has the bytes arrive in one piece, and lets nothing notice yet. */
    void sendAtOnce(byte[]... parts) throws IOException {
        stream.write(new ByteBuffer[] {ByteBuffer.wrap(IwarpWire.join(parts))}, 1);
        stream.rush();
    }

    void sendAndDie(byte[] bytes) throws IOException {
        sendAtOnce(bytes);
        stream.reset();
    }

    void shutOutput() {
        stream.shutdownOutput();
        simulation.settle();
    }

    void reset() {
        stream.reset();
        simulation.settle();
    }

    Failure failure() {
        return queuePair.failure().orElseThrow();
    }

    /** The next event's failure, which must be about a dropped caller. */
    Failure droppedCaller() {
        AsyncEvent event = device.pollEvent().orElseThrow();
        assertThat(event.kind()).isEqualTo(AsyncEvent.Kind.CONNECT_ERROR);
        assertThat(event.listener()).isPresent();
        return event.failure().orElseThrow();
    }

    /** What has completed, as {@code "1 SUCCESS"}. */
    List<String> completions() throws RdmaException {
        simulation.settle();
        Completions cursor = new Completions(256);
        queue.poll(cursor);
        List<String> all = new ArrayList<>();
        while (cursor.next()) {
            all.add(cursor.id() + " " + cursor.status());
        }
        return all;
    }

    static byte[] bytesOf(MemoryRegion region) {
        return region.memory().toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public void close() {
        simulation.close();
    }
}
