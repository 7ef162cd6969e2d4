package dev.verbena.sdp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketTransferTest extends SocketBehaviour {
    @Test
    void singleBytesKeepTheirTopBit() throws IOException {
        client.getOutputStream().write(0x1FF);

        assertThat(server.getInputStream().read()).isEqualTo(0xFF);
    }

    @Test
    void aReadTakesWhatThereIsAndKeepsToItsRange() throws IOException {
        client.getOutputStream().write(new byte[] {1, 2, 3, 4}, 1, 2);
        byte[] into = new byte[6];

        assertThat(server.getInputStream().read(into, 2, 4)).isEqualTo(2);
        assertThat(into).containsExactly(0, 0, 2, 3, 0, 0);
    }

    @Test
    void noBytesAreMovedAtOnceAndABadRangeIsRefused() throws IOException {
        client.getOutputStream().write(new byte[0]);

        assertThat(server.getInputStream().read(new byte[0])).isZero();
        assertThatThrownBy(() -> server.getInputStream().read(new byte[1], 1, 1))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> client.getOutputStream().write(new byte[1], -1, 1))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void aReadTimesOutAndTheNextWorks() throws IOException {
        server.setSoTimeout(30);
        long start = System.nanoTime();
        assertThatThrownBy(() -> server.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(25));

        server.setSoTimeout(0);
        SocketBytes.write(client, "late");

        assertThat(SocketBytes.read(server, 4)).isEqualTo("late");
    }

    @Test
    void aReaderThatHasWaitedLongIsWokenByData() throws Exception {
        BackgroundTask<String> read =
                BackgroundTask.call(() -> SocketBytes.read(server, 2)).staysBlocked();

        SocketBytes.write(client, "up");

        assertThat(read.get()).isEqualTo("up");
    }

    @Test
    void availableCountsWhatHasCome() throws Exception {
        InputStream in = server.getInputStream();
        assertThat(in.available()).isZero();

        client.getOutputStream().write(new byte[20_000]);
        BackgroundTask.await(() -> in.available() == 20_000);
        in.skipNBytes(500);

        assertThat(in.available()).isEqualTo(19_500);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1024, 65_536})
    void twoPeersThatBothWrite64KibFirstFinish(int writeBytes) throws IOException {
        byte[] data = SocketBytes.random(65_536);
        for (Socket socket : List.of(client, server)) {
            for (int at = 0; at < data.length; at += writeBytes) {
                socket.getOutputStream().write(data, at, writeBytes);
            }
        }

        SocketBytes.assertSame(client.getInputStream().readNBytes(data.length), data);
        SocketBytes.assertSame(server.getInputStream().readNBytes(data.length), data);
    }

    @Test
    void aWriterWaitsForASlowReaderAndLosesNothing() throws Exception {
        byte[] data = SocketBytes.random(48 << 20);
        BackgroundTask<?> write =
                BackgroundTask.run(() -> client.getOutputStream().write(data)).staysBlocked();

        SocketBytes.assertSame(server.getInputStream().readNBytes(data.length), data);
        write.get();
    }

    @Test
    void oneDirectionWorksWhileTheOtherIsFull() throws IOException {
        BackgroundTask.run(() -> SocketBytes.writeForever(client)).staysBlocked();

        for (int round = 0; round < 200; round++) {
            SocketBytes.write(server, "ping");
            assertThat(SocketBytes.read(client, 4)).isEqualTo("ping");
        }
    }

    @Test
    void aReaderAndAWriterShareASocket() throws Exception {
        byte[] data = SocketBytes.random(8 << 20);
        BackgroundTask<Long> echo =
                BackgroundTask.call(() -> server.getInputStream().transferTo(server.getOutputStream()));
        BackgroundTask<byte[]> read =
                BackgroundTask.call(() -> client.getInputStream().readNBytes(data.length));

        client.getOutputStream().write(data);
        client.shutdownOutput();

        SocketBytes.assertSame(read.get(), data);
        assertThat(echo.get()).isEqualTo(data.length);
    }

    @Test
    void anInterruptLeavesAPlatformThreadReading() throws Exception {
        BackgroundTask<String> read =
                BackgroundTask.call(() -> SocketBytes.read(server, 2) + " " + Thread.interrupted());
        read.thread.interrupt();
        read.staysBlocked();

        SocketBytes.write(client, "on");

        assertThat(read.get()).isEqualTo("on true");
    }

    @Test
    void anInterruptClosesTheSocketOfAVirtualThread() {
        BackgroundTask<String> read =
                new BackgroundTask<>(Thread.ofVirtual(), () -> SocketBytes.read(server, 1)).staysBlocked();

        read.thread.interrupt();

        assertThat(read.thrown()).isInstanceOf(SocketException.class).hasMessage("Closed by interrupt");
        assertThat(server.isClosed()).isTrue();
    }

    @Test
    void optionsKeepWhatTheyAreSetTo() throws IOException {
        client.setTcpNoDelay(true);
        client.setKeepAlive(true);
        client.setReuseAddress(true);
        client.setSoLinger(true, 3);
        client.setSoTimeout(1234);
        client.setSendBufferSize(32_768);
        client.setOption(StandardSocketOptions.SO_RCVBUF, 32_768);

        assertThat(client.getTcpNoDelay() && client.getKeepAlive() && client.getReuseAddress())
                .isTrue();
        assertThat(client.getOption(StandardSocketOptions.SO_LINGER)).isEqualTo(3);
        assertThat(client.getSoTimeout()).isEqualTo(1234);
        assertThat(List.of(client.getSendBufferSize(), client.getReceiveBufferSize()))
                .containsOnly(32_768);
        client.setSoLinger(false, 0);
        assertThat(client.getSoLinger()).isEqualTo(-1);
    }
}
