package dev.verbena.soft.ib;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A protection domain. A local key works only on the queue pairs of its own domain. */
public final class IbPd {
    IbPd() {}
    public int pid() { throw IbDevice.todo(); }
    /** Registers memory that keys reach at {@code iova}. The caller has checked that it is mapped with the rights asked for. */
    public IbMr regMr(IbAddressSpace memory, long addr, long length, long iova, int access) throws IbException { throw IbDevice.todo(); }
    /** @param type 1 or 2 */
    public IbMw allocMw(int type) throws IbException { throw IbDevice.todo(); }
    public IbAh createAh(IbAhAttr attr) throws IbException { throw IbDevice.todo(); }
    /** @param eventHandler takes SRQ_LIMIT_REACHED */
    public IbSrq createSrq(IbRecvRing ring, int maxSge, Consumer<IbEvent> eventHandler) throws IbException { throw IbDevice.todo(); }
    public IbQp createQp(IbQpInitAttr init) throws IbException { throw IbDevice.todo(); }
    /** This domain's region with that key. */
    public @Nullable IbMr findMr(int lkey) { throw IbDevice.todo(); }
    /** Fails with EBUSY while anything is left in it. Queue pairs go first, then windows, and then the rest. */
    public void dealloc() throws IbException { throw IbDevice.todo(); }
}
