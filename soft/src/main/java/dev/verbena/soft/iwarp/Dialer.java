package dev.verbena.soft.iwarp;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Link;
import dev.verbena.soft.engine.NetworkException;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The calling end of start-up: connects, sends the request, and reads the reply. */
final class Dialer implements Link, ByteStream.Handler {
    private final SoftQueuePair queuePair;
    private final Staging staging;
    private final DeviceOptions options;
    private final Startup request;
    private final ByteBuffer[] unsent;
    private final String summary;
    private final StartupReader reader;
    private final Timer deadline;
    private @Nullable ByteStream stream;
    private boolean connected;

    private Dialer(SoftQueuePair queuePair, Staging staging, DeviceOptions options, Call call) {
        this.queuePair = queuePair;
        this.staging = staging;
        this.options = options;
        request = Negotiation.request(options, queuePair.options(), call.privateData());
        unsent = new ByteBuffer[] {request.encode()};
        summary = "Connecting to " + Addresses.format(call.peer()) + " failed";
        reader = new StartupReader(true, summary);
        deadline = staging.group.newTimer(() -> timedOut(call.timeout()));
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record Call(InetAddress source, InetSocketAddress peer, byte[] privateData, long timeout) {}

    static void dial(SoftQueuePair queuePair, IwarpConnections connections, Call call) {
        Staging staging = connections.staging(queuePair.group());
        Dialer dialer = new Dialer(queuePair, staging, connections.options(), call);
        queuePair.connecting(call.peer(), dialer);
        InetAddress source = call.source();
        if (!source.isAnyLocalAddress()
                && (source instanceof Inet4Address) != (call.peer().getAddress() instanceof Inet4Address)) {
            queuePair.fail(Fault.of(
                    Failures.otherIpVersion(dialer.summary, source, call.peer().getAddress())));
            return;
        }
        dialer.deadline.armIn(call.timeout());
        try {
            dialer.stream = connections.recorded(staging.group.connect(call.source(), call.peer(), dialer), true);
        } catch (IOException e) {
            dialer.fail(e);
        }
    }

    @Override
    public void onWritable() {
        ByteStream open = requireNonNull(stream);
        try {
            connected = connected || open.finishConnect();
            if (connected) {
                open.write(unsent, 1);
                open.wantWrite(unsent[0].hasRemaining());
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    @Override
    public void onReadable() {
        ByteStream open = requireNonNull(stream);
        try {
            int count;
            Startup reply;
            do {
                count = open.read(reader.buffer());
                reply = reader.check();
            } while (count > 0 && reply == null);
            if (reply != null) {
                answered(open, reply);
            } else if (count < 0) {
                hungUp("closed");
            }
        } catch (Fault e) {
            queuePair.fail(e);
        } catch (IOException e) {
            fail(e);
        }
    }

    private void answered(ByteStream open, Startup reply) throws Fault {
        if (reply.reject()) {
            queuePair.rejected(
                    Failure.of(Cause.CONNECTION_REJECTED, summary, describeRejection(reply.privateData())),
                    reply.privateData());
            return;
        }
        Optional<String> objection = Negotiation.objection(reply);
        if (objection.isPresent()) {
            throw Fault.of(Cause.INCOMPATIBLE_PEER, summary, "It " + objection.get() + ".");
        }
        queuePair.group().inspector().beforeReady(open.remoteAddress());
        try {
            Terms terms = Negotiation.callerTerms(request, reply, queuePair.options(), summary);
            deadline.cancel();
            IwarpLink.establish(queuePair, open, staging, terms, options, reply.privateData());
        } catch (Violation e) {
            Outgoing lastFrames = staging.borrowOutgoing();
            lastFrames.putTerminate(e.terminate(), request.crc() || reply.crc());
            queuePair.counters().increment(Counter.TERMINATES_SENT);
            stream = null;
            Farewell.begin(open, staging, lastFrames);
            throw e.fault;
        }
    }

    private static String describeRejection(byte[] data) {
        if (data.length == 0) {
            return "The listener rejected it.";
        }
        boolean isText = IntStream.range(0, data.length).allMatch(at -> StartupReader.isPrintable(data[at]));
        return "The listener rejected it with "
                + (isText ? StartupReader.quote(data) : Failures.bytes(data.length) + " of private data") + ".";
    }

    private void fail(IOException error) {
        if (connected) {
            hungUp("reset");
        } else {
            queuePair.fail(Fault.of(NetworkException.toFailure(summary, error, Cause.PEER_UNREACHABLE)));
        }
    }

    private void hungUp(String how) {
        if (reader.received() > 0) {
            queuePair.fail(Fault.of(
                    Cause.TRUNCATED_FRAME, summary, "It " + how + " the connection in the middle of its MPA reply."));
            return;
        }
        queuePair.fail(Fault.of(
                        Cause.CONNECTION_REJECTED, summary, "It " + how + " the TCP connection with no MPA reply.")
                .advise("Check that an iWARP listener is on that port, and its log. One that knows only MPA revision 1"
                        + " may do this; see DeviceOptions.withMpaRevision."));
    }

    private void timedOut(long timeout) {
        String time = Timeouts.describe(timeout);
        queuePair.fail(
                connected
                        ? Fault.of(
                                        Cause.PEER_UNREACHABLE,
                                        summary,
                                        "TCP connected, but no MPA reply came within " + time + ".")
                                .advise("Check that an iWARP listener is on that port, and that its program accepts.")
                        : Fault.of(Cause.PEER_UNREACHABLE, summary, "TCP got no answer within " + time + "."));
    }

    @Override
    public void transmit() {}

    @Override
    public void returnLentMemory() {}

    @Override
    public void end(boolean orderly) {
        deadline.cancel();
        if (stream != null) {
            stream.close();
        }
    }
}
