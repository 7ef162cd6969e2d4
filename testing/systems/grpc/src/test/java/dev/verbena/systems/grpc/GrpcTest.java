package dev.verbena.systems.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.systems.harness.RunningProcess;
import dev.verbena.systems.harness.SystemRun;
import dev.verbena.systems.harness.SystemTest;
import dev.verbena.systems.harness.Transport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SystemTest
class GrpcTest {
    @ParameterizedTest
    @CsvSource({"PLAIN, SHM", "SHADED, SHM", "SHADED, IWARP"})
    void unaryAndStreamingCallsGoOverRdma(GrpcBuild build, Transport transport, SystemRun run) throws Exception {
        assertThat(call(run, build, GrpcCalls.NO_TLS, transport, transport, transport))
                .contains("security none");
    }

    @ParameterizedTest
    @CsvSource({"PLAIN, SHM", "SHADED, SHM", "PLAIN, IWARP"})
    void callsWithTlsGoOverRdma(GrpcBuild build, Transport transport, SystemRun run) throws Exception {
        assertThat(call(run, build, makeKeyStore(run), transport, transport, transport))
                .contains("security TLSv1.3");
    }

    @Test
    void aClientWithNoAgentReachesAServerUnderTheAgentOverTcp(SystemRun run) throws Exception {
        call(run, GrpcBuild.SHADED, GrpcCalls.NO_TLS, Transport.SHM, Transport.TCP, Transport.TCP);
    }

    @Test
    void aClientUnderTheAgentReachesAServerWithNoAgentOverTcp(SystemRun run) throws Exception {
        call(run, GrpcBuild.SHADED, GrpcCalls.NO_TLS, Transport.TCP, Transport.SHM, Transport.TCP);
    }

    /** Runs the calls, asserts that each end under the agent saw their bytes, and returns the client's output. */
    private static String call(
            SystemRun run, GrpcBuild build, String keyStore, Transport ofServer, Transport ofClient, Transport expected)
            throws Exception {
        RunningProcess server = run.start("server", ofServer, GrpcCalls.class, build.name(), keyStore);
        String port = server.awaitOutput("^\\d+$").group();
        RunningProcess client = run.start("client", ofClient, GrpcCalls.class, build.name(), keyStore, port);
        String output = client.awaitSuccess();
        server.stop();

        MatchResult payload = client.awaitOutput("^sent (\\d+) received (\\d+)$");
        long requests = Long.parseLong(payload.group(1));
        long replies = Long.parseLong(payload.group(2));
        if (ofClient != Transport.TCP) {
            run.report().of(client).assertAllOver(expected, requests, replies);
        }
        if (ofServer != Transport.TCP) {
            run.report().of(server).assertAllOver(expected, replies, requests);
        }
        return output;
    }

    private static String makeKeyStore(SystemRun run) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-groupname", "secp256r1", "-dname", "CN=localhost"));
        command.addAll(List.of("-ext", "SAN=dns:localhost,ip:127.0.0.1"));
        command.addAll(List.of("-keystore", "keys.p12", "-storepass", GrpcCalls.STORE_PASSWORD));
        run.start("keytool", command, Map.of()).awaitSuccess();
        return "keys.p12";
    }
}
