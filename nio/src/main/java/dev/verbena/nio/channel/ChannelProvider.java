package dev.verbena.nio.channel;

import dev.verbena.nio.cm.ChannelContext;
import dev.verbena.nio.option.OptionDefaults;
import dev.verbena.nio.report.ConnectionLog;
import dev.verbena.nio.rules.Rules;
import dev.verbena.nio.selector.ChannelSelector;
import dev.verbena.nio.transport.JvmExit;
import dev.verbena.verbs.support.SelectorProviders;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens our selectors and IP socket channels. Every other channel is the JDK's own, and our selectors take it. */
public final class ChannelProvider extends SelectorProvider implements AutoCloseable {
    /** This is short, because the devices' own shutdown hooks have already waited for slow readers. */
    private static final long FINISH_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final SelectorProvider jdk;
    private final ChannelContext context;

    /** Opens no socket or device yet. From now on, the software devices take their sockets from the JDK's provider. */
    public ChannelProvider(SelectorProvider jdk, Rules rules, ConnectionLog log) {
        this(jdk, rules, log, null);
    }

    /** With a facade, the channels and selectors name that as their provider. */
    public ChannelProvider(SelectorProvider jdk, Rules rules, ConnectionLog log, @Nullable SelectorProvider facade) {
        this.jdk = jdk;
        context = new ChannelContext(facade != null ? facade : this, jdk, rules, log);
        SelectorProviders.set(jdk);
    }

    @Override
    public AbstractSelector openSelector() throws IOException {
        return new ChannelSelector(context.provider(), jdk.openSelector());
    }

    @Override
    public SocketChannel openSocketChannel() throws IOException {
        return openSocketChannel(context.defaultFamily());
    }

    @Override
    public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
        if (!isIp(family)) {
            return jdk.openSocketChannel(family);
        }
        OptionDefaults defaults = context.optionDefaults();
        return new SdpSocketChannel(context, family, jdk.openSocketChannel(family), defaults);
    }

    @Override
    public ServerSocketChannel openServerSocketChannel() throws IOException {
        return openServerSocketChannel(context.defaultFamily());
    }

    @Override
    public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
        if (!isIp(family)) {
            return jdk.openServerSocketChannel(family);
        }
        OptionDefaults defaults = context.optionDefaults();
        return new SdpServerSocketChannel(context, family, jdk.openServerSocketChannel(family), defaults);
    }

    private static boolean isIp(ProtocolFamily family) {
        return family == StandardProtocolFamily.INET || family == StandardProtocolFamily.INET6;
    }

    @Override
    public DatagramChannel openDatagramChannel() throws IOException {
        return jdk.openDatagramChannel();
    }

    @Override
    public DatagramChannel openDatagramChannel(ProtocolFamily family) throws IOException {
        return jdk.openDatagramChannel(family);
    }

    @Override
    public Pipe openPipe() throws IOException {
        return jdk.openPipe();
    }

    @Override
    public @Nullable Channel inheritedChannel() throws IOException {
        return jdk.inheritedChannel();
    }

    /**
     * For when the JVM is about to halt, and the program's shutdown hooks have ended. The peers of sockets that are still
     * open then see the end of the stream, as with TCP, and not a reset.
     */
    public void finishOutput() {
        JvmExit.beginHalt();
        context.devices().finishOutput(FINISH_NANOS);
    }

    /** Ends the RDMA connections and listeners, after delivering what was written. TCP goes on working. */
    @Override
    public void close() {
        context.devices().close();
    }
}
