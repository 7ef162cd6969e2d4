package dev.verbena.soft.iwarp;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.ListCursor;
import dev.verbena.soft.engine.LostMemory;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.Region;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Whole frames on their way to a stream.
 *
 * <p>A large payload is not copied in. Its place is left as a hole, and its region lends the bytes to each write.
 * If the region wants them back before they have gone, they are copied into the hole.
 */
final class Outgoing {
    static final int CAPACITY = Integer.getInteger("OUT", 512) * 1024;

    /** Below this, a copy costs less than another piece in the system call. */
    static final int MIN_LOAN = 8 * 1024;

    private static final int MAX_LOANS = CAPACITY / MIN_LOAN;

    private static final class Loan {
        @Nullable
        Region region;

        long offset;
        int start;
        int end;
    }

    final Frames frames = new Frames(CAPACITY + Terminate.MAX_FRAME);
    private final ProgressGroup group;
    private final Loan[] loans = new Loan[MAX_LOANS];
    private final ByteBuffer[] gaps = new ByteBuffer[MAX_LOANS + 1];
    private final ByteBuffer[] pieces = new ByteBuffer[2 * MAX_LOANS + 1];
    private int loanCount;
    private int written;
    private int end;

    Outgoing(ProgressGroup group) {
        this.group = group;
        Arrays.setAll(loans, _ -> new Loan());
        Arrays.setAll(gaps, _ -> frames.bytes.duplicate());
    }

    /** Where the next frame begins. */
    int end() {
        return end;
    }

    /** Whether a frame fits. A Terminate always does. */
    boolean fits(int contentBytes) {
        return end + Fpdu.frameBytes(contentBytes) <= CAPACITY;
    }

    boolean isEmpty() {
        return written == end;
    }

    /** Gives the frame under way its payload. */
    void putPayload(int at, ListCursor source, int length, boolean crc) throws LostMemory {
        // A checksum is taken of a copy, since memory may change between it and the system call.
        if (crc || length < MIN_LOAN) {
            source.gather(frames.memory, at, length);
            return;
        }
        for (int done = 0; done < length; ) {
            int piece = (int) Math.min(length - done, source.contiguous());
            if (piece < MIN_LOAN || source.region().isMapped()) {
                source.gather(frames.memory, at + done, piece);
            } else {
                borrow(at + done, source, piece);
            }
            done += piece;
        }
    }

    private void borrow(int at, ListCursor source, int length) throws LostMemory {
        source.region().checkReachable();
        Loan loan = loans[loanCount++];
        loan.region = source.region();
        loan.offset = source.offset();
        loan.start = at;
        loan.end = at + length;
        source.skip(length);
    }

    /** Ends the frame under way with its padding and CRC. */
    void seal(int contentBytes, boolean crc) {
        int crcAt = end + Fpdu.frameBytes(contentBytes) - Fpdu.CRC_BYTES;
        frames.bytes.putInt(end + contentBytes, 0);
        Fpdu.putCrc(frames.bytes, crcAt, crc ? frames.checksum(end, crcAt) : 0);
        end = crcAt + Fpdu.CRC_BYTES;
    }

    /** Drops the frame under way, if there is one, and adds a Terminate. */
    void putTerminate(Terminate terminate, boolean crc) {
        while (loanCount > 0 && loans[loanCount - 1].start >= end) {
            loans[--loanCount].region = null;
        }
        seal(terminate.write(frames.bytes, end), crc);
    }

    /** Writes what the stream takes, and returns how many bytes that was. */
    int writeTo(ByteStream stream) throws IOException, LostMemory {
        int count = 0;
        int at = written;
        try {
            for (int index = 0; index < loanCount && loans[index].start < end; index++) {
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
            pieces[count++] = gaps[loanCount].limit(end).position(at);
            int taken = (int) stream.write(pieces, count);
            written += taken;
            return taken;
        } catch (IllegalStateException e) {
            // An arena was closed. Copying finds out whose.
            returnLoans();
            throw e;
        } finally {
            if (count > 1) {
                Arrays.fill(pieces, 0, count, gaps[0]);
            }
        }
    }

    /** Copies in whatever is still borrowed. */
    void returnLoans() throws LostMemory {
        for (; loanCount > 0; loans[--loanCount].region = null) {
            Loan loan = loans[loanCount - 1];
            if (written < loan.end) {
                lender(loan).readLent(loan.offset, frames.memory, loan.start, loan.end - loan.start);
            }
        }
    }

    void clear() {
        while (loanCount > 0) {
            loans[--loanCount].region = null;
        }
        written = 0;
        end = 0;
    }

    private static Region lender(Loan loan) {
        return requireNonNull(loan.region);
    }
}
