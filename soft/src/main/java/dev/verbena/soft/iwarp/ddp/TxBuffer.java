package dev.verbena.soft.iwarp.ddp;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.memory.SoftMemoryRegion;
import dev.verbena.soft.net.ByteStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Whole FPDUs that wait to be written to a stream.
 *
 * <p>A large payload is not copied in. Its place is left empty, and each write gathers the bytes from the region, which
 * is called a loan. If the region is closed or its window is invalidated first, the bytes are copied into their place.
 */
public final class TxBuffer {
    /** Takes a message of 1 MiB in one system call, if it is borrowed and has no CRCs. */
    public static final int LARGE = 17 * Fpdu.MAX_FRAME;

    public static final int SMALL = Fpdu.MAX_FRAME;

    /** The owner of a Read response's payload, which belongs to no local request. */
    public static final long RESPONSE = -1;

    /**
     * The stream is idle while payloads are copied or CRCs are computed. After a long pause, a sender that paces, as BBR does, spreads the next
     * write out with a timer for each segment, which costs more than the further system calls.
     */
    private static final int MAX_TOUCHED = 2 * Fpdu.MAX_FRAME;

    /** Below this, a copy costs less than another piece in the system call. */
    private static final int MIN_LOAN = 8 * 1024;

    private static final class Loan {
        @Nullable
        SoftMemoryRegion region;

        long offset;
        int start;
        int end;
        long owner;
    }

    final FrameBuffer frames;
    final int capacity;
    private final ProgressGroup group;
    private final CRC32C checksum = new CRC32C();
    private final Loan[] loans;
    private final ByteBuffer[] gaps;
    private final ByteBuffer[] pieces;
    private int loanCount;
    private int sealedLoans;

    private int written;
    private int end;
    private boolean checksummed;

    TxBuffer(ProgressGroup group, int capacity, IntFunction<FrameBuffer> allocator) {
        this.group = group;
        this.capacity = capacity;
        frames = allocator.apply(capacity + TerminateMessage.MAX_FRAME);
        loans = new Loan[capacity / MIN_LOAN];
        gaps = new ByteBuffer[loans.length + 1];
        pieces = new ByteBuffer[2 * loans.length + 1];
        Arrays.setAll(loans, _ -> new Loan());
        Arrays.setAll(gaps, _ -> frames.bytes.duplicate());
    }

    /** Where headers are written, by absolute offset. */
    public ByteBuffer bytes() {
        return frames.bytes;
    }

    /** Where the next frame begins. */
    public int end() {
        return end;
    }

    /** Whether a frame fits. A Terminate always does. */
    public boolean fits(int contentBytes) {
        boolean touched = checksummed || loanCount == 0;
        return end + Fpdu.frameBytes(contentBytes) <= (touched ? Math.min(capacity, MAX_TOUCHED) : capacity);
    }

    public boolean isEmpty() {
        return written == end;
    }

    /** Gives the frame under way its payload, for the request with this number or for a {@link #RESPONSE}. */
    public void putPayload(int at, SgeCursor source, int length, boolean crc, long owner) throws RegionUnavailable {
        if (length < MIN_LOAN) {
            source.gather(frames.memory, at, length);

            return;
        }
        for (int done = 0; done < length; ) {
            int piece = (int) Math.min(length - done, source.contiguous());
            if (piece >= MIN_LOAN && mayBorrow(source.region(), crc, owner)) {
                borrow(at + done, source, piece, owner);
            } else {
                source.gather(frames.memory, at + done, piece);
            }

            done += piece;
        }
    }

    /**
     * Gives the frame under way a Read response's payload from a mapped file. It is for a stream that {@linkplain
     * ByteStream#writesInKernel writes in the kernel}, with no CRC: a checksum over a truncated file crashes the JVM.
     */
    public void putMappedResponse(int at, SgeCursor source, int length) throws RegionUnavailable {
        if (length < MIN_LOAN) {
            source.gather(frames.memory, at, length);
        } else {
            borrow(at, source, length, RESPONSE);
        }
    }

    /**
     * The CRC must match the bytes that are sent, so memory that may change before the system call is copied. Only the
     * buffer of a local request, in a region that no peer can write to, is sure not to change.
     */
    private static boolean mayBorrow(SoftMemoryRegion region, boolean crc, long owner) {
        return !region.isMapped() && (!crc || (owner != RESPONSE && !region.isOpenToWrites()));
    }

    private void borrow(int at, SgeCursor source, int length, long owner) throws RegionUnavailable {
        source.region().checkReachable();
        Loan loan = loans[loanCount++];
        loan.region = source.region();
        loan.offset = source.offset();
        loan.start = at;
        loan.end = at + length;
        loan.owner = owner;
        source.skip(length);
    }

    /** Ends the frame under way with its padding and CRC. */
    public void seal(int contentBytes, boolean crc) throws RegionUnavailable {
        int crcAt = end + Fpdu.frameBytes(contentBytes) - Fpdu.CRC_BYTES;
        frames.bytes.putInt(end + contentBytes, 0);
        Fpdu.putCrc(frames.bytes, crcAt, crc ? checksumUpTo(crcAt) : 0);
        end = crcAt + Fpdu.CRC_BYTES;
        sealedLoans = loanCount;
        checksummed = crc;
    }

    private int checksumUpTo(int crcAt) throws RegionUnavailable {
        checksum.reset();
        int at = end;
        for (int index = sealedLoans; index < loanCount; index++) {
            Loan loan = loans[index];
            checksum.update(frames.window(at, loan.start));
            try {
                checksum.update(lender(loan).view(group, index, loan.offset, loan.end - loan.start));
            } catch (IllegalStateException e) {
                throw lender(loan).freed();
            }
            at = loan.end;
        }
        checksum.update(frames.window(at, crcAt));
        return (int) checksum.getValue();
    }

    /** Drops the frame under way, if there is one, and adds a Terminate. */
    public void putTerminate(TerminateMessage terminate, boolean crc) {
        dropLoansFrom(sealedLoans);
        try {
            seal(terminate.write(frames.bytes, end), crc);
        } catch (RegionUnavailable e) {
            throw new AssertionError("A Terminate borrows nothing", e);
        }
    }

    /** Writes what the stream takes, and returns how many bytes that was. */
    public int writeTo(ByteStream stream) throws IOException, RegionUnavailable {
        int count = 0;
        int at = written;
        try {
            for (int index = 0; index < sealedLoans; index++) {
                Loan loan = loans[index];
                if (at < loan.start) {
                    pieces[count++] = gaps[index].limit(loan.start).position(at);
                    at = loan.start;
                }
                if (at < loan.end) {
                    pieces[count++] = lender(loan).view(group, index, loan.offset + at - loan.start, loan.end - at);
                    at = loan.end;
                }
            }
            pieces[count++] = gaps[sealedLoans].limit(end).position(at);
            int taken = (int) stream.write(pieces, count);
            written += taken;
            return taken;
        } catch (IllegalStateException | IOException e) {
            // An arena was closed, or a mapped file may have been truncated. Copying finds out whose.
            returnLoans();
            throw e;
        } finally {
            if (count > 1) {
                Arrays.fill(pieces, 0, count, gaps[0]);
            }
        }
    }

    /** Copies in whatever is still borrowed. */
    void returnLoans() throws RegionUnavailable {
        while (loanCount > 0) {
            Loan loan = loans[loanCount - 1];
            if (written < loan.end) {
                lender(loan).readLent(loan.offset, frames.memory, loan.start, loan.end - loan.start);
            }
            dropLoansFrom(loanCount - 1);
        }
    }

    /** After {@link #writeTo} has met lost memory, the owner of that payload. */
    public long ownerOfLostMemory() {
        return loans[loanCount - 1].owner;
    }

    void clear() {
        dropLoansFrom(0);

        written = 0;
        end = 0;
    }

    private void dropLoansFrom(int index) {
        while (loanCount > index) {
            loans[--loanCount].region = null;
        }
        sealedLoans = Math.min(sealedLoans, index);
    }

    private static SoftMemoryRegion lender(Loan loan) {
        return requireNonNull(loan.region);
    }
}
