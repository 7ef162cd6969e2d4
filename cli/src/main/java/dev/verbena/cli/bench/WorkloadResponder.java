package dev.verbena.cli.bench;

import dev.verbena.verbs.RdmaException;

/** Serves one workload. It polls all the time, since polling is what moves the data in a software provider. */
final class WorkloadResponder {
    private final BenchConnection connection;
    private final MessageBuffers buffers;
    private final Workload workload;
    private long answered;
    private int creditsOwed;
    private byte flag;

    WorkloadResponder(BenchConnection connection, Workload workload) {
        this.connection = connection;
        this.workload = workload;
        buffers = connection.buffers();
        buffers.fillSource(0);
    }

    /** Serves rounds until the connection ends, and then throws the connection's failure. */
    void serve() throws RdmaException, InterruptedException {
        for (int round = 0; ; round++) {
            long bytesBefore = connection.messageBytes();
            long allocatedBefore = HeapAllocation.bytesSoFar();
            while (connection.signals() == round) {
                step();
            }
            long allocated = HeapAllocation.bytesSoFar() - allocatedBefore;

            connection.awaitCompletions();
            RoundReport report =
                    new RoundReport(connection.messageBytes() - bytesBefore, buffers.firstWrongByte(round), allocated);
            buffers.fillSource(round + 1);
            connection.postReport(report);
        }
    }

    private void step() throws RdmaException, InterruptedException {
        connection.poll();
        if (workload.isPingPong()) {
            pong();
        }
        int freed = connection.replenish();
        if (workload.needsCredits()) {
            for (creditsOwed += freed; creditsOwed >= workload.creditsInASignal(); ) {
                creditsOwed -= workload.creditsInASignal();
                connection.postSignal();
            }
        }
    }

    private void pong() throws RdmaException, InterruptedException {
        if (workload.operation() == Operation.SEND) {
            if (answered < connection.messages()) {
                answered++;
                connection.postData(1);
            }
        } else if (buffers.flag() != flag) {
            connection.postDataAndFlag(++flag);
        }
    }
}
