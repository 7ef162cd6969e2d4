package dev.verbena.uverbs.ipc;

import dev.verbena.uverbs.linux.ErrnoException;

/** One open of {@code /dev/infiniband/uverbs0} or {@code rdma_cm}. Several processes may share it, after a fork. */
public interface DeviceFile {
    /**
     * Runs a command. An EAGAIN from rdma_cm makes a program that blocks wait until its descriptor is readable. An ERESTART
     * has the shim repeat the command after a short pause.
     */
    void write(Call call) throws ErrnoException;

    /** Every descriptor for it has been closed, or its processes have ended. */
    void close();

    /** The file of uverbs0. */
    interface Uverbs extends DeviceFile {
        /** The shim maps this many bytes at the start of the memfd: one state for each queue pair handle. */
        int DOORBELL_STATES = 1 << 16;

        /** The shim passes the queue pair's doorbells to {@link #write}, and waits for their results. */
        byte MUST_CALL = 0;

        /** At a doorbell the shim stores {@link #RUNG}, has {@link #onDoorbell} called, and reports success. */
        byte IDLE = 1;

        /** The shim does nothing at a doorbell. So the file stores {@link #IDLE}, with a fence, before it reads the ring. */
        byte RUNG = 2;

        /** The memfd that the program gets a copy of as its descriptor. */
        int memfd();

        /** The handle is whatever the program sent. */
        void onDoorbell(int queuePairHandle);
    }

    /** Makes the files. */
    interface Opener {
        Uverbs openUverbs() throws ErrnoException;

        /**
         * Opens rdma_cm.
         *
         * @param socket our end of the program's descriptor, which stays the server's to close. A message sent on it
         *     makes the descriptor readable, until it is taken from {@link Call#descriptor}
         */
        DeviceFile openRdmaCm(int socket) throws ErrnoException;
    }
}
