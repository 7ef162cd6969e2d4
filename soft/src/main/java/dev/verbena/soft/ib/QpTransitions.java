package dev.verbena.soft.ib;

import static dev.verbena.soft.ib.IbQpAttr.ACCESS_FLAGS;
import static dev.verbena.soft.ib.IbQpAttr.ALT_PATH;
import static dev.verbena.soft.ib.IbQpAttr.AV;
import static dev.verbena.soft.ib.IbQpAttr.CUR_STATE;
import static dev.verbena.soft.ib.IbQpAttr.DEST_QPN;
import static dev.verbena.soft.ib.IbQpAttr.EN_SQD_ASYNC_NOTIFY;
import static dev.verbena.soft.ib.IbQpAttr.MAX_DEST_RD_ATOMIC;
import static dev.verbena.soft.ib.IbQpAttr.MAX_QP_RD_ATOMIC;
import static dev.verbena.soft.ib.IbQpAttr.MIN_RNR_TIMER;
import static dev.verbena.soft.ib.IbQpAttr.PATH_MIG_STATE;
import static dev.verbena.soft.ib.IbQpAttr.PATH_MTU;
import static dev.verbena.soft.ib.IbQpAttr.PKEY_INDEX;
import static dev.verbena.soft.ib.IbQpAttr.PORT;
import static dev.verbena.soft.ib.IbQpAttr.QKEY;
import static dev.verbena.soft.ib.IbQpAttr.RETRY_CNT;
import static dev.verbena.soft.ib.IbQpAttr.RNR_RETRY;
import static dev.verbena.soft.ib.IbQpAttr.RQ_PSN;
import static dev.verbena.soft.ib.IbQpAttr.SQ_PSN;
import static dev.verbena.soft.ib.IbQpAttr.STATE;
import static dev.verbena.soft.ib.IbQpAttr.TIMEOUT;

import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.support.InfinibandCodes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps between queue pair states, and the attributes that each needs and allows, as Linux's {@code ib_modify_qp_is_ok}. */
final class QpTransitions {
    private static final List<String> NAMES = List.of(
            "STATE",
            "CUR_STATE",
            "EN_SQD_ASYNC_NOTIFY",
            "ACCESS_FLAGS",
            "PKEY_INDEX",
            "PORT",
            "QKEY",
            "AV",
            "PATH_MTU",
            "TIMEOUT",
            "RETRY_CNT",
            "RNR_RETRY",
            "RQ_PSN",
            "MAX_QP_RD_ATOMIC",
            "ALT_PATH",
            "MIN_RNR_TIMER",
            "SQ_PSN",
            "MAX_DEST_RD_ATOMIC",
            "PATH_MIG_STATE",
            "CAP",
            "DEST_QPN");

    private record Step(int required, int optional) {}

    private QpTransitions() {}

    static void check(IbQpType type, IbQpState from, IbQpState to, int mask) throws IbException {
        Step step = stepOf(type, from, to);
        String what = "The step from " + from + " to " + to + " of a queue pair of type " + type;
        if (step == null) {
            throw IbException.invalid("A queue pair cannot go from " + from + " to " + to + ".");
        }
        int missing = step.required() & ~mask;
        if (missing != 0) {
            throw IbException.invalid(what + " needs " + namesOf(missing) + ".");
        }
        int extra = mask & ~(step.required() | step.optional() | STATE);
        if (extra != 0) {
            throw IbException.invalid(what + " does not take " + namesOf(extra) + ".");
        }
    }

    private static @Nullable Step stepOf(IbQpType type, IbQpState from, IbQpState to) {
        int init = PKEY_INDEX | PORT | byType(type, QKEY, ACCESS_FLAGS, 0);
        int running = CUR_STATE | byType(type, QKEY, ACCESS_FLAGS | ALT_PATH | PATH_MIG_STATE, MIN_RNR_TIMER);
        int requester = TIMEOUT | RETRY_CNT | RNR_RETRY | MAX_QP_RD_ATOMIC;
        int responder = MAX_DEST_RD_ATOMIC | MIN_RNR_TIMER;
        return switch (to) {
            case RESET -> new Step(0, 0);
            case INIT ->
                switch (from) {
                    case RESET -> new Step(init, 0);
                    case INIT -> new Step(0, init);
                    default -> null;
                };
            case RTR ->
                from == IbQpState.INIT
                        ? new Step(
                                byType(type, 0, AV | PATH_MTU | DEST_QPN | RQ_PSN, responder),
                                PKEY_INDEX | byType(type, QKEY, ACCESS_FLAGS | ALT_PATH, 0))
                        : null;
            case RTS ->
                switch (from) {
                    case RTR -> new Step(SQ_PSN | byType(type, 0, 0, requester), running);
                    case RTS, SQD -> new Step(0, running);
                    default -> null;
                };
            case SQD ->
                switch (from) {
                    case RTS -> new Step(0, EN_SQD_ASYNC_NOTIFY);
                    case SQD ->
                        new Step(
                                0,
                                PKEY_INDEX
                                        | (running & ~CUR_STATE)
                                        | byType(type, 0, AV, PORT | requester | responder));
                    default -> null;
                };
            case SQE -> null;
            case ERR -> from == IbQpState.RESET ? null : new Step(0, 0);
        };
    }

    private static int byType(IbQpType type, int datagram, int connected, int alsoIfReliable) {
        return switch (type) {
            case UD -> datagram;
            case UC -> connected;
            case RC -> connected | alsoIfReliable;
        };
    }

    /** Checks the values that the mask names, but for the address. */
    static void checkValues(IbQpAttr attr, int mask) throws IbException {
        check(mask & PORT, "port_num", attr.portNum, IbDevice.PORT_NUM, IbDevice.PORT_NUM);
        check(mask & PKEY_INDEX, "pkey_index", attr.pkeyIndex, 0, 0);
        check(mask & PATH_MTU, "path_mtu", attr.pathMtu, 1, InfinibandCodes.mtuCode(RocePacket.MAX_MTU));
        check(mask & DEST_QPN, "dest_qp_num", attr.destQpNum, 0, Psn.MASK);
        check(mask & TIMEOUT, "timeout", attr.timeout, 0, 31);
        check(mask & MIN_RNR_TIMER, "min_rnr_timer", attr.minRnrTimer, 0, 31);
        check(mask & MAX_QP_RD_ATOMIC, "max_rd_atomic", attr.maxRdAtomic, 0, IbDevice.MAX_RD_ATOMIC);
        check(mask & MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic", attr.maxDestRdAtomic, 0, IbDevice.MAX_RD_ATOMIC);
    }

    private static void check(int named, String name, int value, int least, int most) throws IbException {
        if (named != 0) {
            IbException.checkRange(name, value, least, most);
        }
    }

    private static String namesOf(int mask) {
        List<String> names = new ArrayList<>();
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            if ((mask >>> bit & 1) != 0) {
                names.add(bit < NAMES.size() ? "IBV_QP_" + NAMES.get(bit) : "bit " + bit);
            }
        }
        return String.join(", ", names);
    }
}
