package dev.verbena.systems.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.systems.harness.Report;
import dev.verbena.systems.harness.RunningProcess;
import dev.verbena.systems.harness.SystemRun;
import dev.verbena.systems.harness.SystemTest;
import dev.verbena.systems.harness.Transport;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SystemTest
class JdkHttpTest {
    @ParameterizedTest
    @CsvSource({"SHM, platform", "SHM, virtual", "IWARP, platform"})
    void requestsAndRepliesGoOverRdma(Transport transport, String threads, SystemRun run) throws Exception {
        RunningProcess server = run.start("server", transport, EchoServer.class, threads);
        RunningProcess client = run.start("client", transport, EchoClient.class, port(server));
        long bytes = echoedBytes(client);
        server.stop();

        run.report().of(client).assertAllOver(transport, bytes, bytes);
        run.report().of(server).assertAllOver(transport, bytes, bytes);
    }

    @Test
    void oneListenerServesAPlainSocketAndAClientOnShmAtOnce(SystemRun run) throws Exception {
        RunningProcess server = run.start("server", Transport.SHM, EchoServer.class, "platform");
        String port = port(server);
        try (Socket plain = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port))) {
            plain.setSoTimeout((int) RunningProcess.DEADLINE.toMillis());
            String head = "POST / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: 5\r\n\r\n";
            plain.getOutputStream().write(head.getBytes(US_ASCII));
            long bytes = echoedBytes(run.start("client", Transport.SHM, EchoClient.class, port));
            plain.getOutputStream().write("hello".getBytes(US_ASCII));
            String reply = new String(plain.getInputStream().readAllBytes(), US_ASCII);
            server.stop();

            assertThat(reply).startsWith("HTTP/1.1 200").endsWith("\r\n\r\nhello");
            Report served = run.report().of(server);
            Report overTcp = served.where(connection -> connection.provider().equals("tcp"));
            assertThat(overTcp.connections()).singleElement().matches(end -> end.hasPort(plain.getLocalPort()));
            overTcp.assertAllOver(Transport.TCP, reply.length(), head.length() + 5);
            served.where(connection -> !overTcp.connections().contains(connection))
                    .assertAllOver(Transport.SHM, bytes, bytes);
        }
    }

    @Test
    void aClientUnderTheAgentReachesAServerWithNoAgentOverTcp(SystemRun run) throws Exception {
        RunningProcess server = run.start("server", Transport.TCP, EchoServer.class, "platform");
        long bytes = echoedBytes(run.start("client", Transport.SHM, EchoClient.class, port(server)));

        run.report().assertAllOver(Transport.TCP, bytes, bytes);
    }

    private static String port(RunningProcess server) throws Exception {
        return server.awaitOutput("^\\d+$").group();
    }

    private static long echoedBytes(RunningProcess client) throws Exception {
        client.awaitSuccess();
        return Long.parseLong(client.awaitOutput("^echoed (\\d+)$").group(1));
    }
}
