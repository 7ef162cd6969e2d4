package dev.verbena.acceptance.disasters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbena.sdp.Sdp;
import dev.verbena.testkit.Fabric;
import dev.verbena.testkit.FabricOptions;
import dev.verbena.testkit.RdmaTest;
import dev.verbena.verbs.Transport;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;

/** A failure of SDP that has taken real machines down. The fabric fails each test that leaks, or meets another fault. */
class SocketDisasterTest {
    @RdmaTest(Transport.IWARP)
    void anAcceptWithABadReceivePostedResetsOneSocketAndNamesTheCause(Fabric fabric) throws Exception {
        try (Sdp serving = Sdp.on(fabric.server().device());
                Sdp calling = Sdp.on(fabric.client().device());
                ServerSocket listener = serving.serverSocketFactory().createServerSocket(7000)) {
            fabric.server().failReceive(1);

            try (Socket caller =
                            calling.socketFactory().createSocket(fabric.server().address(), 7000);
                    Socket accepted = listener.accept()) {
                var _ = catchThrowable(() -> caller.getOutputStream().write(1));

                assertThatThrownBy(accepted.getInputStream()::read)
                        .isInstanceOf(SocketException.class)
                        .hasMessageContainingAll("LOC_PROT_ERR", "[bad-local-buffer]");
                assertThatThrownBy(caller.getInputStream()::read).isInstanceOf(SocketException.class);
            }

            try (Socket caller =
                            calling.socketFactory().createSocket(fabric.server().address(), 7000);
                    Socket accepted = listener.accept()) {
                accepted.getOutputStream().write(2);
                assertThat(caller.getInputStream().read()).isEqualTo(2);
            }
        }
    }

    @RdmaTest
    void nothingLeaksAtWhicheverStepASocketFails(FabricOptions options) throws Exception {
        List<String> steps = Fabric.failAtEachStep(options, fabric -> {
            try (Sdp serving = Sdp.on(fabric.server().device());
                    Sdp calling = Sdp.on(fabric.client().device());
                    ServerSocket listener = serving.serverSocketFactory().createServerSocket(7000);
                    Socket caller =
                            calling.socketFactory().createSocket(fabric.server().address(), 7000);
                    Socket accepted = listener.accept()) {
                caller.getOutputStream().write(1);
                assertThat(accepted.getInputStream().read()).isEqualTo(1);
            }
        });

        assertThat(steps).contains("READY_TO_USE 1 on client", "ACCEPT 1 on server");
    }
}
