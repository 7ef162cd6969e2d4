package dev.verbena.testkit;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.memory.SoftMemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;

/** Catches what an adapter lets pass in silence. Each method is called under its queue pair's group's lock. */
final class Strictness {
    private static final int PIECE_BYTES = 16 << 10;

    /** What a request's buffers held when it was posted, and where that was. */
    private record Posted(long checksum, Throwable place) {}

    private final String host;
    private final Findings findings;
    private final Map<SoftQueuePair, Map<Long, Posted>> outstanding = new ConcurrentHashMap<>();

    Strictness(String host, Findings findings) {
        this.host = host;
        this.findings = findings;
    }

    void remember(SoftQueuePair queuePair, long number) {
        WorkRequest request = queuePair.sends().get(number);
        if (fetches(request)) {
            overwriting(queuePair, request);
        } else if ((request.opcode == Opcode.SEND || request.opcode == Opcode.WRITE)
                && !request.inline
                && !awaitsItsData(queuePair, request)) {
            checksum(request)
                    .ifPresent(sum -> outstanding
                            .computeIfAbsent(queuePair, _ -> new HashMap<>())
                            .put(number, new Posted(sum, new Throwable("It was posted here"))));
        }
    }

    void checkUnchanged(SoftQueuePair queuePair, long number) {
        Map<Long, Posted> requests = outstanding.get(queuePair);
        Posted posted = requests == null ? null : requests.remove(number);
        if (posted == null || queuePair.state() != QueuePair.State.READY_TO_SEND) {
            return;
        }
        WorkRequest request = queuePair.sends().get(number);
        if (checksum(request).orElse(posted.checksum()) != posted.checksum()) {
            findings.add(
                    "The buffer of " + name(request) + " on " + host + " changed before its completion was polled",
                    posted.place());
        }
    }

    /**
     * The device is to put the peer's answer where earlier requests have their data, as in a ping-pong with one buffer. That
     * change is not the program's, so they are judged now.
     */
    void overwriting(SoftQueuePair queuePair, WorkRequest sink) {
        outstanding.getOrDefault(queuePair, Map.of()).keySet().stream()
                .filter(number -> overlap(queuePair.sends().get(number), sink))
                .toList()
                .forEach(number -> checkUnchanged(queuePair, number));
    }

    /** A fence lets a request pass on what an earlier one has yet to fetch. */
    private static boolean awaitsItsData(SoftQueuePair queuePair, WorkRequest request) {
        return request.fenced
                && queuePair.sends().outstanding().stream()
                        .anyMatch(earlier -> fetches(earlier) && overlap(earlier, request));
    }

    private static boolean fetches(WorkRequest request) {
        return request.opcode == Opcode.READ
                || request.opcode == Opcode.FETCH_ADD
                || request.opcode == Opcode.COMPARE_SWAP;
    }

    private static boolean overlap(WorkRequest one, WorkRequest other) {
        for (int mine = 0; mine < one.entries; mine++) {
            for (int theirs = 0; theirs < other.entries; theirs++) {
                if (one.region(mine).equals(other.region(theirs))
                        && one.offset(mine) < other.offset(theirs) + other.length(theirs)
                        && other.offset(theirs) < one.offset(mine) + one.length(mine)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Nothing, if the memory is gone, which is a mistake of its own. */
    private static OptionalLong checksum(WorkRequest request) {
        CRC32C sum = new CRC32C();
        byte[] piece = new byte[(int) Math.min(PIECE_BYTES, request.length)];
        SgeCursor cursor = new SgeCursor();
        try {
            cursor.start(request);
            for (long left = request.length; left > 0; left -= piece.length) {
                int bytes = (int) Math.min(left, piece.length);
                cursor.gather(MemorySegment.ofArray(piece), 0, bytes);
                sum.update(piece, 0, bytes);
            }
            return OptionalLong.of(sum.getValue());
        } catch (RegionUnavailable e) {
            return OptionalLong.empty();
        }
    }

    void checkUnused(SoftMemoryRegion region, SoftQueuePair queuePair) {
        if (queuePair.state() == QueuePair.State.ERROR) {
            return;
        }
        OptionalLong receive = queuePair.receives().postedInto(region);
        queuePair.sends().outstanding().stream()
                .filter(request -> request.uses(region))
                .map(Strictness::name)
                .findFirst()
                .or(() -> receive.stream().mapToObj(id -> "receive " + id).findFirst())
                .ifPresent(user -> findings.add(
                        "A region on " + host + " was closed while " + user
                                + " was using it. Poll its completion first, or close its queue pair",
                        new Throwable("It was closed here")));
    }

    void checkSignalled(SoftQueuePair queuePair, boolean taken) {
        SendQueue sends = queuePair.sends();
        boolean full = !taken || sends.room() == 0;
        if (full
                && queuePair.state() == QueuePair.State.READY_TO_SEND
                && sends.outstanding().stream().noneMatch(request -> request.signalled)) {
            findings.add(
                    "A send queue on " + host + " is filled with "
                            + sends.outstanding().size()
                            + " unsignalled requests, so no completion will ever make room. LockCondition one before it is full",
                    new Throwable("It was filled here"));
        }
    }

    void forget(SoftQueuePair queuePair) {
        outstanding.remove(queuePair);
    }

    private static String name(WorkRequest request) {
        return request.opcode.name().toLowerCase(Locale.ROOT) + " " + request.id;
    }
}
