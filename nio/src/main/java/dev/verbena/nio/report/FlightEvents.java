package dev.verbena.nio.report;

import dev.verbena.verbs.support.Addresses;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/** The Flight Recorder event types. Recordings outlive releases, so their names and fields are API. */
final class FlightEvents {
    @Name("dev.verbena.SocketConnection")
    @Label("Socket Connection")
    @Description("A socket channel that has closed, or that is still open at the end of a chunk")
    @Category("Verbena")
    @Period("endChunk")
    @StackTrace(false)
    static final class ConnectionEvent extends Event {
        @Label("Provider")
        String provider = "";

        @Label("Local Address")
        String local = "";

        @Label("Remote Address")
        String remote = "";

        @Label("Bytes Sent")
        @DataAmount
        long bytesSent;

        @Label("Bytes Received")
        @DataAmount
        long bytesReceived;

        @Label("Still Open")
        boolean open;
    }

    @Name("dev.verbena.SocketFallback")
    @Label("Socket Fallback")
    @Description("A provider failed to connect or to listen, and the socket channel went on with the others")
    @Category("Verbena")
    @StackTrace(false)
    static final class FallbackEvent extends Event {
        @Label("Provider")
        String provider = "";

        @Label("Address")
        String address = "";

        @Label("Reason")
        String reason = "";
    }

    private FlightEvents() {}

    /** Registering an event starts much of the recorder, which would slow every program that has none. */
    static void awaitRecorder(Collection<Connection> open, AtomicBoolean isUp) {
        FlightRecorder.addListener(new FlightRecorderListener() {
            @Override
            public void recorderInitialized(FlightRecorder recorder) {
                FlightRecorder.register(FallbackEvent.class);
                FlightRecorder.addPeriodicEvent(
                        ConnectionEvent.class, () -> open.forEach(connection -> connection(connection, true)));
                isUp.set(true);
            }
        });
    }

    static void connection(Connection connection, boolean isOpen) {
        ConnectionEvent event = new ConnectionEvent();
        if (event.isEnabled()) {
            event.provider = connection.provider();
            event.local = Addresses.format(connection.local());
            event.remote = Addresses.format(connection.remote());
            event.bytesSent = connection.counts().bytesSent();
            event.bytesReceived = connection.counts().bytesReceived();
            event.open = isOpen;
            event.commit();
        }
    }

    static void fallback(String provider, InetSocketAddress address, String reason) {
        FallbackEvent event = new FallbackEvent();
        if (event.isEnabled()) {
            event.provider = provider;
            event.address = Addresses.format(address);
            event.reason = reason;
            event.commit();
        }
    }
}
