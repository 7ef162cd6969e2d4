package dev.verbena.uverbs.monitor;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbMr;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.soft.ib.IbRecvWr;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.soft.ib.IbSrq;
import dev.verbena.testkit.check.CheckedRequest.Buffer;
import dev.verbena.testkit.check.CheckedRequest.BufferUse;
import dev.verbena.testkit.check.StrictChecker;
import dev.verbena.uverbs.report.RunLog;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Feeds native programs' requests to the test kit's {@link StrictChecker}, and words what it finds. A program polls with
 * no system call, so a request counts as outstanding until its completion is written, and not until that is polled.
 */
final class StrictMode {
    /**
     * Over loopback a request may complete before its program has come to the next line, and a change to its buffer would
     * go unseen. So the first requests of each queue pair are slowed down, and only so many in a run.
     */
    private static final Duration SLOW_REQUEST_DELAY = Duration.ofMillis(2);

    private static final int SLOW_REQUESTS_OF_QUEUE_PAIR = 16;
    private static final int SLOW_REQUESTS_OF_RUN = 512;

    private final class Checked {
        final IbQp qp;
        final StrictChecker<PostedSend> sends;
        int slowed;

        /** Its send queue has been reported, and the checker would grow for ever if it went on. */
        boolean neverSignals;

        Checked(IbQp qp) {
            this.qp = qp;
            sends = new StrictChecker<>(changed -> onBufferChanged(qp, changed));
        }
    }

    private final RunLog log;
    private final Map<IbQp, Checked> queuePairs = new LinkedHashMap<>();

    /** Those with outstanding requests. */
    private final Set<Checked> sending = new LinkedHashSet<>();

    private final MemorySegment scratch = Arena.ofAuto().allocate(64 << 10);
    private int slowed;
    private long nextDelay;

    StrictMode(RunLog log) {
        this.log = log;
    }

    void add(IbQp qp) {
        queuePairs.put(qp, new Checked(qp));
    }

    void remove(IbQp qp) {
        sending.remove(queuePairs.remove(qp));
    }

    void onSend(IbQp qp, IbSendWr request, boolean willRun) {
        Checked checked = queuePairs.get(qp);
        if (checked == null || checked.neverSignals) {
            return;
        }
        PostedSend posted = new PostedSend(qp, request, scratch);
        checked.sends.onPosted(posted, willRun);
        sending.add(checked);
        if (posted.bufferUse() == BufferUse.READ
                && checked.slowed < SLOW_REQUESTS_OF_QUEUE_PAIR
                && slowed < SLOW_REQUESTS_OF_RUN) {
            checked.slowed++;
            slowed++;
            nextDelay = SLOW_REQUEST_DELAY.toNanos();
        }
        int outstanding = checked.sends.outstanding();
        if (outstanding >= qp.initAttr().cap().maxSendWr() && !checked.sends.awaitsCompletion()) {
            checked.neverSignals = true;
            sending.remove(checked);
            log.addFinding(
                    qp.pd().pid(),
                    "The send queue of " + VerbsNames.queuePair(qp.qpNum()) + " is filled with " + outstanding
                            + " unsignalled requests, so on an adapter no completion would ever make room.\n"
                            + "  Set IBV_SEND_SIGNALED at least once in every max_send_wr requests.");
        }
    }

    /** How long the next packet is to be held back, in nanoseconds. */
    long takeDelay() {
        long delay = nextDelay;
        nextDelay = 0;
        return delay;
    }

    void onSendSucceeded(IbQp qp, IbSendWr request) {
        Checked checked = queuePairs.get(qp);
        if (checked != null && !checked.neverSignals && PostedSend.isSignalled(qp, request)) {
            checked.sends.onCompletion();
            if (checked.sends.outstanding() == 0) {
                sending.remove(checked);
            }
        }
    }

    private void onBufferChanged(IbQp qp, PostedSend changed) {
        String buffers = changed.buffers().stream()
                .map(buffer -> VerbsNames.range(buffer.offset(), buffer.length()))
                .collect(Collectors.joining(" and "));
        log.addFinding(
                qp.pd().pid(),
                "The buffer of " + changed.name() + " changed before its completion was polled.\n  It has " + buffers
                        + ".\n  Leave it alone until ibv_poll_cq returns its completion or a later one, or use"
                        + " IBV_SEND_INLINE.");
    }

    /** Whichever queue pair brings the data, the program is not to blame for it. */
    void beforeWrite(IbMr mr, long offset, int bytes) {
        List<Buffer> written = List.of(new Buffer(mr.memory(), mr.addr() + offset, bytes));
        for (Checked checked : sending) {
            if (isWorking(checked.qp)) {
                checked.sends.beforeDeviceWrites(written);
            }
        }
    }

    void beforeDeregMr(IbMr mr) {
        Set<IbSrq> searched = new HashSet<>();
        queuePairs.values().stream()
                .filter(checked -> isWorking(checked.qp)
                        && checked.qp.pd().pid() == mr.pd().pid())
                .flatMap(checked -> userOf(mr, checked, searched).stream())
                .findFirst()
                .ifPresent(
                        user -> log.addFinding(
                                mr.pd().pid(),
                                "ibv_dereg_mr was called on " + VerbsNames.region(mr) + " while " + user
                                        + " was using it.\n"
                                        + "  Poll its completion first, or destroy its queue pair or move that to IBV_QPS_ERR."));
    }

    private static boolean isWorking(IbQp qp) {
        return qp.state() != IbQpState.ERR;
    }

    private static Optional<String> userOf(IbMr mr, Checked checked, Set<IbSrq> searched) {
        Optional<PostedSend> send =
                checked.neverSignals ? Optional.empty() : checked.sends.find(posted -> posted.uses(mr));
        IbSrq srq = checked.qp.initAttr().srq();
        if (send.isPresent() || (srq != null && !searched.add(srq))) {
            return send.map(PostedSend::name);
        }
        IbRecvWr receive = new IbRecvWr(IbDevice.MAX_SGE);
        for (int index = 0; checked.qp.peekReceive(index, receive); index++) {
            for (int sge = 0; sge < receive.numSge(); sge++) {
                if (receive.lkey(sge) == mr.lkey() && receive.length(sge) > 0) {
                    return Optional.of(VerbsNames.request(receive, checked.qp));
                }
            }
        }
        return Optional.empty();
    }
}
