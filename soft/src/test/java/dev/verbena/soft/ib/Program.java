package dev.verbena.soft.ib;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;

/** A native program as the device sees it: its memory, a protection domain and one region over all of it. */
final class Program implements IbAddressSpace {
    static final long BASE = 0x7F00_0000_0000L;
    static final int BYTES = 1 << 20;
    static final int REMOTE = IbAccess.REMOTE_WRITE | IbAccess.REMOTE_READ | IbAccess.REMOTE_ATOMIC;
    static final int ALL = REMOTE | IbAccess.LOCAL_WRITE | IbAccess.MW_BIND;

    final IbDevice device;
    final IbPd pd;
    final IbMr mr;
    final byte[] memory = new byte[BYTES];
    int copies;
    int mappedBytes = BYTES;

    Program(IbDevice device, int pid) throws IbException {
        this.device = device;
        pd = device.allocPd(pid);
        mr = register(0, BYTES, ALL);
    }

    IbMr register(int offset, int length, int access) throws IbException {
        return pd.regMr(this, BASE + offset, length, BASE + offset, access);
    }

    byte[] fill(int offset, int length, long seed) {
        byte[] data = new byte[length];
        new Random(seed).nextBytes(data);
        System.arraycopy(data, 0, memory, offset, length);
        return data;
    }

    byte[] bytes(int offset, int length) {
        return Arrays.copyOfRange(memory, offset, offset + length);
    }

    @Override
    public boolean read(long address, MemorySegment into, long at, int bytes) {
        copies++;
        if (address - BASE + bytes > mappedBytes) {
            return false;
        }
        MemorySegment.copy(memory, (int) (address - BASE), into, JAVA_BYTE, at, bytes);
        return true;
    }

    @Override
    public boolean write(long address, MemorySegment from, long at, int bytes) {
        copies++;
        if (address - BASE + bytes > mappedBytes) {
            return false;
        }
        MemorySegment.copy(from, JAVA_BYTE, at, memory, (int) (address - BASE), bytes);
        return true;
    }
}
