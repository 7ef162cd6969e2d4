package dev.verbena.cli.bench;

import dev.verbena.verbs.RdmaException;

/** The server's side of one row. It polls throughout, since in a software provider that is what moves the data. */
final class Responder {
    private final Link link;
    private final Buffers buffers;
    private final Workload workload;
    private long answered;
    private int creditsOwed;
    private byte flag;

    Responder(Link link, Workload workload) {
        this.link = link;
        this.workload = workload;
        buffers = link.buffers();
        buffers.fillSource(0);
    }

    /** Serves rounds until the connection ends, which it throws. */
    void serve() throws RdmaException, InterruptedException {
        for (int round = 0; ; round++) {
            long bytesBefore = link.messageBytes();
            long allocatedBefore = Allocation.bytesSoFar();
            while (link.signals() == round) {
                step();
            }
            long allocated = Allocation.bytesSoFar() - allocatedBefore;

            link.awaitCompletions();
            Receipt receipt = new Receipt(link.messageBytes() - bytesBefore, buffers.firstWrongByte(round), allocated);
            buffers.fillSource(round + 1);
            link.postReceipt(receipt);
        }
    }

    private void step() throws RdmaException, InterruptedException {
        link.poll();
        if (workload.isPingPong()) {
            pong();
        }
        int freed = link.replenish();
        if (workload.needsCredits()) {
            for (creditsOwed += freed; creditsOwed >= workload.creditsInASignal(); ) {
                creditsOwed -= workload.creditsInASignal();
                link.postSignal();
            }
        }
    }

    private void pong() throws RdmaException, InterruptedException {
        if (workload.operation() == Operation.SEND) {
            if (answered < link.messages()) {
                answered++;
                link.postData(1);
            }
        } else if (buffers.flag() != flag) {
            link.postDataAndFlag(++flag);
        }
    }
}
