package dev.verbena.uverbs.verbs;

import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_MW;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_AH;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_XSRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEREG_MR;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_MODIFY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_MODIFY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_POST_SEND;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_REG_MR;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_RESIZE_CQ;

import dev.verbena.soft.ib.IbMr;
import dev.verbena.uverbs.ipc.Caller;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.report.RunLog;
import org.jspecify.annotations.Nullable;

/** Tells the user why a command was refused, unless libraries routinely probe that, and makes strict mode's checks. */
public record CommandReporter(RunLog log, boolean strict) {
    void onRefused(Command command, ErrnoException refusal) {
        String call = callOf(command.number());
        String errno = nameOf(refusal.errno());
        String reason = String.valueOf(refusal.getMessage());
        // An injected error has no reason, because it has been reported as a fault.
        if (call == null || errno == null || reason.isEmpty() || command.mayBeProbe()) {
            return;
        }
        int pid = command.call().caller().pid();
        String text = call + " failed with " + errno + "\n  " + reason;
        if (refusal.errno() == Errno.EFAULT) {
            // MPI libraries find out that a buffer is read-only by trying to register it for writing.
            log.addNoteForFailure(pid, text);
        } else {
            log.addNote(pid, text);
        }
    }

    /** An extended command has the number of the legacy one. */
    private static @Nullable String callOf(int command) {
        return switch (command) {
            case IB_USER_VERBS_CMD_ALLOC_PD -> "ibv_alloc_pd";
            case IB_USER_VERBS_CMD_DEALLOC_PD -> "ibv_dealloc_pd";
            case IB_USER_VERBS_CMD_REG_MR -> "ibv_reg_mr";
            case IB_USER_VERBS_CMD_DEREG_MR -> "ibv_dereg_mr";
            case IB_USER_VERBS_CMD_ALLOC_MW -> "ibv_alloc_mw";
            case IB_USER_VERBS_CMD_CREATE_AH -> "ibv_create_ah";
            case IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL -> "ibv_create_comp_channel";
            case IB_USER_VERBS_CMD_CREATE_CQ -> "ibv_create_cq";
            case IB_USER_VERBS_CMD_RESIZE_CQ -> "ibv_resize_cq";
            case IB_USER_VERBS_CMD_DESTROY_CQ -> "ibv_destroy_cq";
            case IB_USER_VERBS_CMD_CREATE_QP -> "ibv_create_qp";
            case IB_USER_VERBS_CMD_MODIFY_QP -> "ibv_modify_qp";
            case IB_USER_VERBS_CMD_POST_SEND -> "ibv_post_send";
            case IB_USER_VERBS_CMD_CREATE_SRQ, IB_USER_VERBS_CMD_CREATE_XSRQ -> "ibv_create_srq";
            case IB_USER_VERBS_CMD_MODIFY_SRQ -> "ibv_modify_srq";
            case IB_USER_VERBS_CMD_DESTROY_SRQ -> "ibv_destroy_srq";
            default -> null;
        };
    }

    /** EOPNOTSUPP is left out, since that is how a library learns what the device has. */
    private static @Nullable String nameOf(int errno) {
        return switch (errno) {
            case Errno.EINVAL -> "EINVAL";
            case Errno.ENOMEM -> "ENOMEM";
            case Errno.EBUSY -> "EBUSY";
            case Errno.EFAULT -> "EFAULT";
            case Errno.EMFILE -> "EMFILE";
            case Errno.ENETUNREACH -> "ENETUNREACH";
            default -> null;
        };
    }

    /** Only a call of the process that registered the region can tell, since one that has ended has no memory at all. */
    void beforeDeregMr(Caller caller, IbMr mr) {
        if (!strict || !caller.memory().equals(mr.memory())) {
            return;
        }
        try {
            Protections.check(caller, mr.addr(), mr.length(), false);
        } catch (ErrnoException e) {
            log.addFinding(
                    caller.pid(),
                    "Memory was unmapped while it was registered, before ibv_dereg_mr of the region of " + mr + ".\n  "
                            + e.getMessage() + "\n  Call ibv_dereg_mr before munmap or free.");
        }
    }
}
