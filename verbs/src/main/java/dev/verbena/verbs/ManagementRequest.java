package dev.verbena.verbs;

import dev.verbena.verbs.spi.AgentHandle;
import java.net.InetAddress;

/** A request that a {@link ManagementAgent} received. If its response is lost, the request arrives again. */
public final class ManagementRequest {
    private static final int RESPONSE = 0x80;

    private final AgentHandle.ReceivedMad inquiry;

    ManagementRequest(AgentHandle.ReceivedMad inquiry) {
        this.inquiry = inquiry;
    }

    public InetAddress remoteAddress() {
        return inquiry.sender();
    }

    public ManagementDatagram datagram() {
        return inquiry.datagram();
    }

    /**
     * Responds with the request's class, attribute and modifier. It does not wait, and does nothing once the agent is
     * closed. C name: {@code umad_send}.
     *
     * @param data at most {@link ManagementDatagram#DATA_BYTES}
     */
    public void respond(int status, byte[] data) {
        ManagementDatagram asked = datagram();
        // The response to both Get and Set is GetResp.
        int method = asked.method() == ManagementDatagram.SET ? ManagementDatagram.GET : asked.method();
        inquiry.reply()
                .accept(ManagementDatagram.of(
                                asked.managementClass(), asked.classVersion(), method | RESPONSE, asked.attribute())
                        .withModifier(asked.modifier())
                        .withStatus(status)
                        .withData(data));
    }
}
