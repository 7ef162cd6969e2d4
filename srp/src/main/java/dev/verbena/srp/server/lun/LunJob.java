package dev.verbena.srp.server.lun;

/** A command, as the workers of its LUN see it. */
public interface LunJob {
    /** Calls the block device. */
    void run();

    /** Asks a running job to stop early. Any thread may call this. */
    void abort();

    boolean mayChangeDisk();

    /** Called on the worker if {@link #run} throws. */
    void onRunFailed(Throwable error);

    /** Called on the worker after {@link #run}, whether or not it threw. The worker holds no lock. */
    void onRunFinished();
}
