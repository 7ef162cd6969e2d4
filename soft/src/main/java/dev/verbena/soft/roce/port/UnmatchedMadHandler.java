package dev.verbena.soft.roce.port;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.verbs.ManagementDatagram;

/** Answers the management datagrams that nobody at the port is waiting for, so that their senders stop repeating. */
record UnmatchedMadHandler(PortWorker worker) implements MadHandler {
    private static final int UNSUPPORTED = 0x000C;
    private static final byte[] NO_DATA = {};

    @Override
    public void onMad(Mad mad, AddressVector from) {
        if (mad.managementClass() != CmMessage.CLASS) {
            worker.count(Counter.DROPPED_MISADDRESSED);
            refuse(mad, from);
        } else if (!CmMessage.isKnown(mad)) {
            worker.count(Counter.DROPPED_MALFORMED);
        } else {
            switch (mad.attribute()) {
                case CmMessage.REQ ->
                    worker.send(
                            worker.madDemux()
                                    .answerTo(mad, from.host)
                                    .orElseGet(() -> CmRej.INVALID_SERVICE_ID.reject(mad, 0, NO_DATA)),
                            from);
                case CmMessage.REP ->
                    worker.send(CmRej.INVALID_COMM_ID.reject(mad, CmMessage.receiverId(mad), NO_DATA), from);
                case CmMessage.DREQ -> worker.send(CmMessage.drep(mad), from);
                default -> worker.count(Counter.DROPPED_MISADDRESSED);
            }
        }
    }

    private void refuse(Mad mad, AddressVector from) {
        if (mad.method() == ManagementDatagram.GET || mad.method() == ManagementDatagram.SET) {
            ManagementDatagram response = ManagementDatagram.of(
                            mad.managementClass(),
                            mad.classVersion(),
                            ManagementDatagram.GET | Mad.RESPONSE,
                            mad.attribute())
                    .withModifier(mad.toDatagram().modifier())
                    .withStatus(UNSUPPORTED);
            worker.send(Mad.of(response, mad.transaction()), from);
        }
    }
}
