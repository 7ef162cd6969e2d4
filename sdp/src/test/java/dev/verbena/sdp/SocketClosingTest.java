package dev.verbena.sdp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketClosingTest extends SocketBehaviour {
    @Test
    void shuttingTheOutputEndsOneDirectionOnly() throws IOException {
        SocketBytes.write(client, "question");
        client.shutdownOutput();

        assertThat(server.getInputStream().readAllBytes()).asString(US_ASCII).isEqualTo("question");
        assertThat(server.getInputStream().read()).isEqualTo(-1);
        SocketBytes.write(server, "answer");
        assertThat(SocketBytes.read(client, 6)).isEqualTo("answer");
    }

    @Test
    void aShutOutputTakesNoMore() throws IOException {
        OutputStream out = client.getOutputStream();
        client.shutdownOutput();

        assertThatThrownBy(() -> out.write(1)).isInstanceOf(SocketException.class);
    }

    @Test
    void shuttingTheInputEndsABlockedRead() throws Exception {
        InputStream in = server.getInputStream();
        BackgroundTask<Integer> read = BackgroundTask.call(in::read).staysBlocked();

        server.shutdownInput();

        assertThat(read.get()).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10, 100_000})
    void whatWasWrittenBeforeClosingIsDelivered(int length) throws IOException {
        byte[] data = SocketBytes.random(length);
        client.getOutputStream().write(data);
        client.close();

        SocketBytes.assertSame(server.getInputStream().readAllBytes(), data);
    }

    @Test
    void whatHasComeCanBeReadAfterBothEndsHaveShutTheirOutput() throws IOException {
        SocketBytes.write(client, "last words");
        server.shutdownOutput();
        assertThat(client.getInputStream().read()).isEqualTo(-1);
        client.setSoLinger(true, 60);
        client.close();

        assertThat(server.getInputStream()).hasContent("last words");
    }

    @Test
    void closingWakesAReader() throws IOException {
        BackgroundTask<String> read =
                BackgroundTask.call(() -> SocketBytes.read(server, 1)).staysBlocked();

        server.close();

        assertThat(read.thrown()).isInstanceOf(SocketException.class).hasMessage("Socket closed");
    }

    @Test
    void closingWakesAWriter() throws IOException {
        BackgroundTask<?> write =
                BackgroundTask.run(() -> SocketBytes.writeForever(client)).staysBlocked();

        client.close();

        assertThat(write.thrown()).isInstanceOf(SocketException.class).hasMessageContaining("closed");
    }

    @Test
    void aClosedSocketRefusesEverythingButClosing() throws IOException {
        InputStream in = client.getInputStream();
        OutputStream out = client.getOutputStream();
        in.close();
        client.close();

        assertThatThrownBy(in::read).isInstanceOf(SocketException.class);
        assertThatThrownBy(in::available).isInstanceOf(SocketException.class);
        assertThatThrownBy(() -> out.write(1)).isInstanceOf(SocketException.class);
    }

    @Test
    void aLingerOfZeroResetsThePeer() throws IOException {
        BackgroundTask<String> read = BackgroundTask.call(() -> SocketBytes.read(server, 1));

        SocketHosts.reset(client);

        assertThat(read.thrown()).isInstanceOf(SocketException.class).hasMessageStartingWith("Connection reset");
    }

    @Test
    void closingWithUnreadDataStillEndsTheStream() throws Exception {
        SocketBytes.write(client, "unread");
        BackgroundTask.await(() -> server.getInputStream().available() > 0);

        server.close();

        assertThat(client.getInputStream().read()).isEqualTo(-1);
    }

    @Test
    void writingToAPeerThatHasClosedFailsBeforeLong() throws IOException {
        server.close();

        assertThat(BackgroundTask.run(() -> SocketBytes.writeForever(client)).thrown())
                .isInstanceOf(SocketException.class);
    }

    @Test
    void aBlockedWriterLearnsThatItsPeerHasClosed() throws IOException {
        BackgroundTask<?> write =
                BackgroundTask.run(() -> SocketBytes.writeForever(client)).staysBlocked();

        server.close();

        assertThat(write.thrown()).isInstanceOf(SocketException.class);
    }
}
