package dev.verbena.sdp;

import java.net.ServerSocket;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests in which a {@link RawPeer} has called one of our sockets. */
@ParameterizedClass
@EnumSource(value = SocketTransport.class, names = "TCP", mode = EnumSource.Mode.EXCLUDE)
abstract class AgainstRawPeer {
    @org.junit.jupiter.params.Parameter
    SocketTransport network;

    @AutoClose
    SocketHosts hosts;

    ServerSocket listener;
    RawPeer peer;
    SdpSocket socket;

    @BeforeEach
    void connect() throws Exception {
        hosts = new SocketHosts(network);
        listener = hosts.listen(1);
        peer = call(RawPeer.hello());
        socket = (SdpSocket) hosts.accept(listener);
        hosts.keep(peer);
    }

    RawPeer call(ByteBuffer hello) throws Exception {
        return new RawPeer(hosts.devices.getFirst(), listener.getLocalPort(), hello);
    }
}
