package dev.verbena.soft.ib;

/** A completion queue. It holds nothing itself: arming, polling and resizing are its sink's. */
public final class IbCq {
    /** Takes the completions. */
    public interface Sink {
        /** Returns false if there is no room, which overruns the queue. */
        boolean add(IbWc completion);
    }
    IbCq() {}
    /** Fails with EBUSY while a queue pair uses it. */
    public void destroy() throws IbException { throw IbDevice.todo(); }
}
