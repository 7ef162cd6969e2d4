package dev.verbena.sdp;

import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The suite of what programs expect of any socket. Each test runs on every {@link SocketTransport}. */
@ParameterizedClass
@EnumSource(SocketTransport.class)
abstract class SocketBehaviour {
    @org.junit.jupiter.params.Parameter
    SocketTransport network;

    @AutoClose
    SocketHosts hosts;

    Socket client;
    Socket server;

    @BeforeEach
    void connect() throws IOException {
        hosts = new SocketHosts(network);
        SocketHosts.Pair pair = hosts.connect();
        client = pair.client();
        server = pair.server();
    }
}
