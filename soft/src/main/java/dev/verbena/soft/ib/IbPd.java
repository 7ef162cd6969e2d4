package dev.verbena.soft.ib;

import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A protection domain. A key works only on the queue pairs of its own domain, so no process can use another's. */
public final class IbPd {
    private static final int KNOWN_ACCESS = (2 * IbAccess.HUGETLB - 1) | IbAccess.OPTIONAL;

    private final IbDevice device;
    private final int pid;
    private int users;

    IbPd(IbDevice device, int pid) {
        this.device = device;
        this.pid = pid;
    }

    public int pid() {
        return pid;
    }

    /** Registers memory that keys reach at {@code iova}. The caller has checked that it is mapped with the rights asked for. */
    public IbMr regMr(IbAddressSpace memory, long addr, long length, long iova, int access) throws IbException {
        checkAccess(access);
        if (length <= 0 || length > IbDevice.MAX_MR_SIZE || addr < 0 || addr + length < 0) {
            throw IbException.invalid(
                    "A region cannot have %s bytes at 0x%x.".formatted(Long.toUnsignedString(length), addr));
        }
        device.monitor().beforeRegMr(this, addr, length);
        long start = (access & IbAccess.ZERO_BASED) != 0 ? 0 : iova;
        IbMr region = new IbMr(
                this, memory, addr, length, start, access, device.keys().newKey());
        device.keys().add(region);
        users++;
        return region;
    }

    private static void checkAccess(int access) throws IbException {
        if ((access & ~KNOWN_ACCESS) != 0) {
            throw IbException.invalid("The access flags 0x%x have an unknown bit.".formatted(access));
        }
        if (IbAccess.letsPeerWrite(access) && (access & IbAccess.LOCAL_WRITE) == 0) {
            throw IbException.invalid("Remote writes and atomics need IBV_ACCESS_LOCAL_WRITE too.");
        }
        if ((access & IbAccess.ON_DEMAND) != 0) {
            throw new IbException(IbException.EOPNOTSUPP, "The device has no on-demand paging.");
        }
    }

    /** The type is 1 or 2. */
    public IbMw allocMw(int type) throws IbException {
        IbException.checkRange("The window's type", type, 1, 2);
        IbMw window = new IbMw(this, type, device.keys().newKey());
        device.keys().add(window);
        users++;
        return window;
    }

    public IbAh createAh(IbAhAttr attr) throws IbException {
        IbAh handle = new IbAh(this, attr, device.routeTo(attr));
        users++;
        return handle;
    }

    /** The event handler takes SRQ_LIMIT_REACHED. */
    public IbSrq createSrq(IbRecvRing ring, int maxSge, Consumer<IbEvent> eventHandler) throws IbException {
        IbException.checkRange("max_sge", maxSge, 0, IbDevice.MAX_SGE);
        users++;
        return new IbSrq(this, ring, maxSge, eventHandler);
    }

    public IbQp createQp(IbQpInitAttr init) throws IbException {
        IbQpCap cap = init.cap();
        IbException.checkRange("max_send_wr", cap.maxSendWr(), 0, IbDevice.MAX_QP_WR);
        IbException.checkRange("max_send_sge", cap.maxSendSge(), 0, IbDevice.MAX_SGE);
        IbException.checkRange("max_inline_data", cap.maxInlineData(), 0, IbDevice.MAX_INLINE_DATA);
        if (init.srq() == null) {
            IbException.checkRange("max_recv_wr", cap.maxRecvWr(), 0, IbDevice.MAX_QP_WR);
            IbException.checkRange("max_recv_sge", cap.maxRecvSge(), 0, IbDevice.MAX_SGE);
        }
        IbQp qp = device.addQp(this, init);
        users++;
        return qp;
    }

    /** This domain's region with that key. */
    public @Nullable IbMr findMr(int lkey) {
        return device.keys().find(lkey) instanceof IbMr region && region.pd().equals(this) ? region : null;
    }

    /** Fails with EBUSY while anything is left in it. Queue pairs go first, then windows, and then the rest. */
    public void dealloc() throws IbException {
        IbException.checkUnused("protection domain", users, "a region, a window, a queue or an address handle");
    }

    /** Adds an entry of the request to {@code into}, or returns a sentence that says why it cannot be used. */
    @Nullable
    String resolve(IbWr request, int sge, long bytes, boolean writes, WorkRequest into) {
        IbMr region = findMr(request.lkey(sge));
        if (region == null) {
            return explainBadLkey(request.lkey(sge));
        }
        if (!region.contains(request.addr(sge), bytes)) {
            return "The buffer of %s at 0x%x is not within the region of %s."
                    .formatted(Failures.bytes(bytes), request.addr(sge), region);
        }
        if (writes && (region.access() & IbAccess.LOCAL_WRITE) == 0) {
            return "The region of " + region + " lacks IBV_ACCESS_LOCAL_WRITE.";
        }
        into.addEntry(region, request.addr(sge) - region.iova(), bytes);
        return null;
    }

    String explainBadLkey(int lkey) {
        return switch (device.keys().find(lkey)) {
            case null -> device.keys().explainMissing(lkey);
            case IbMr region -> explainForeign(lkey, region.pd());
            case IbMw _ -> "Key " + Failures.key(lkey) + " is a memory window's, and not a local key.";
        };
    }

    String explainForeign(int key, IbPd owner) {
        return "Key " + Failures.key(key) + " belongs to another protection domain"
                + (owner.pid == pid ? "." : ", of process " + owner.pid + ".");
    }

    IbDevice device() {
        return device;
    }

    /** Something that was made in it has been destroyed. */
    void release() {
        users--;
    }
}
