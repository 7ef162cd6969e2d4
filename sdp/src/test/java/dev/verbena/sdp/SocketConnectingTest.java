package dev.verbena.sdp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SocketConnectingTest extends SocketBehaviour {
    @Test
    void eachEndKnowsBothAddresses() {
        assertThat(client.getRemoteSocketAddress()).isEqualTo(server.getLocalSocketAddress());
        assertThat(server.getRemoteSocketAddress()).isEqualTo(client.getLocalSocketAddress());
        assertThat(client.getLocalPort()).isPositive();
        assertThat(server.isConnected() && server.isBound() && client.isBound()).isTrue();
    }

    @Test
    void theServerCanSpeakFirst() throws IOException {
        SocketBytes.write(server, "220 ready");

        assertThat(SocketBytes.read(client, 9)).isEqualTo("220 ready");
    }

    @Test
    void aPortWhereNobodyListensRefuses() throws IOException {
        ServerSocket listener = hosts.listen(1);
        listener.close();

        assertThatThrownBy(() -> hosts.call(listener.getLocalPort()))
                .isInstanceOf(ConnectException.class)
                .hasMessageStartingWith("Connection refused");
    }

    @Test
    void aNameWithNoAddressIsUnknown() throws IOException {
        Socket socket = hosts.keep(hosts.clients.createSocket());

        assertThatThrownBy(() -> socket.connect(InetSocketAddress.createUnresolved("nowhere.invalid", 7)))
                .isInstanceOf(UnknownHostException.class);
    }

    @Test
    void aCallerCanWriteAndLeaveBeforeItIsAccepted() throws IOException {
        ServerSocket listener = hosts.listen(1);
        try (Socket early = hosts.call(listener.getLocalPort())) {
            SocketBytes.write(early, "early");
        }

        assertThat(hosts.accept(listener).getInputStream()).hasContent("early");
    }

    @Test
    void aConnectTimesOutWhileTheBacklogIsFull() throws IOException {
        fillBacklog(hosts.listen(1));
    }

    private void fillBacklog(ServerSocket listener) throws IOException {
        // With no timeout, so that a slow machine cannot pass for a full backlog.
        hosts.call(listener.getLocalPort());
        assertThatThrownBy(() -> {
                    for (int caller = 0; caller < 4; caller++) {
                        hosts.keep(hosts.clients.createSocket()).connect(listener.getLocalSocketAddress(), 300);
                    }
                })
                .isInstanceOf(SocketTimeoutException.class);
    }

    @Test
    void closingWakesAConnect() throws IOException {
        ServerSocket listener = hosts.listen(1);
        fillBacklog(listener);
        Socket socket = hosts.clients.createSocket();
        BackgroundTask<?> connect = BackgroundTask.run(() -> socket.connect(listener.getLocalSocketAddress()))
                .staysBlocked();

        socket.close();

        assertThat(connect.thrown()).isInstanceOf(SocketException.class).hasMessageContaining("closed");
    }

    @Test
    void anAcceptTimesOutAndTheNextWorks() throws IOException {
        ServerSocket listener = hosts.listen(1);
        listener.setSoTimeout(20);
        assertThatThrownBy(listener::accept).isInstanceOf(SocketTimeoutException.class);

        listener.setSoTimeout(0);
        Socket caller = hosts.call(listener.getLocalPort());

        assertThat(hosts.accept(listener).getPort()).isEqualTo(caller.getLocalPort());
    }

    @Test
    void closingWakesAnAccept() throws IOException {
        ServerSocket listener = hosts.listen(1);
        BackgroundTask<?> accept = BackgroundTask.call(listener::accept).staysBlocked();

        listener.close();

        assertThat(accept.thrown()).isInstanceOf(SocketException.class).hasMessageContaining("closed");
    }

    @Test
    void anAcceptCanBeInterruptedAndClosedAtOnce() throws Exception {
        for (int round = 0; round < 20; round++) {
            ServerSocket listener = hosts.listen(1);
            BackgroundTask<Socket> accept = new BackgroundTask<>(Thread.ofVirtual(), listener::accept);
            BackgroundTask.await(() -> accept.thread.getState() == Thread.State.TIMED_WAITING);

            BackgroundTask.run(() -> {
                        accept.thread.interrupt();
                        listener.close();
                    })
                    .get();

            assertThat(accept.thrown()).isInstanceOf(SocketException.class);
        }
    }

    @Test
    void closingAListenerResetsThoseNotAccepted() throws IOException {
        ServerSocket listener = hosts.listen(1);
        Socket waiting = hosts.call(listener.getLocalPort());

        listener.close();

        assertThatThrownBy(() -> waiting.getInputStream().read()).isInstanceOf(SocketException.class);
    }

    @Test
    void aPortHasOneListenerAtATime() throws IOException {
        ServerSocket first = hosts.listen(1);
        int port = first.getLocalPort();
        assertThatThrownBy(() -> hosts.servers.createServerSocket(port, 1, SocketTransport.HOST))
                .isInstanceOf(BindException.class);

        first.close();

        assertThat(hosts.keep(hosts.servers.createServerSocket(port, 1, SocketTransport.HOST))
                        .getLocalPort())
                .isEqualTo(port);
    }

    @Test
    void aHundredVirtualThreadsEachTalkToAnother() throws Exception {
        ServerSocket listener = hosts.listen(100);
        List<BackgroundTask<Boolean>> tasks = new ArrayList<>();
        for (int number = 0; number < 100; number++) {
            byte[] message = SocketBytes.random(1 + 300 * number);
            tasks.add(new BackgroundTask<>(Thread.ofVirtual(), () -> {
                try (Socket socket = hosts.accept(listener)) {
                    return socket.getInputStream().transferTo(socket.getOutputStream()) > 0;
                }
            }));
            tasks.add(new BackgroundTask<>(Thread.ofVirtual(), () -> {
                try (Socket socket = hosts.call(listener.getLocalPort())) {
                    socket.getOutputStream().write(message);
                    socket.shutdownOutput();
                    return Arrays.equals(socket.getInputStream().readAllBytes(), message);
                }
            }));
        }

        for (BackgroundTask<Boolean> task : tasks) {
            assertThat(task.get()).isTrue();
        }
    }
}
