package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/**
 * Linux's software RoCE (sw/rxe). Its messages "loaded", "set active" and "set down" are normal, and are not listed.
 */
public final class RxeFormats {
    private RxeFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                symptom("cqe({Entries}) max_cqe({Limit})")
                        .decode(match -> match.rejectIf(!match.around(0, 0).contains(">")))
                        .summary("a completion queue was asked for that is too large")
                        .certain(Cause.RESOURCE_LIMIT, "The size is over the device's max_cqe."),
                symptom("pool destroyed with unfree'd elem")
                        .summary("rxe was removed with objects still in use")
                        .likely(Cause.DRIVER_BUG, "The driver, or a kernel protocol above it, leaked a reference."),
                fault("rxe_invalidate_mr: <No MR for|rkey ({:x}) doesn't match|key ({:x}) doesn't match>")
                        .summary("a key could not be invalidated")
                        .likely(Cause.BAD_REMOTE_BUFFER, "The request named a key that is stale or unknown here."),
                fault("rxe_reg_fast_mr: mr-lkey = {:x} not free")
                        .summary("a region was registered twice")
                        .likely(Cause.MALFORMED_WORK_REQUEST, "The region was not invalidated before its next use."),
                symptom("<rdma_rxe:|rxe:> invalid mask or state")
                        .summary("a queue pair could not change state")
                        .possible(Cause.MALFORMED_WORK_REQUEST, "The attributes do not suit the queue pair's state."),
                symptom(
                                "rdma_rxe: <no route to|packet not reachable|Host not reachable>",
                                "rdma_rxe: no qp matches qpn")
                        .summary("a packet could not be delivered")
                        .possible(
                                Cause.BAD_ADDRESS_CONFIG, "The route or the queue pair that it names does not exist."),
                symptom("rdma_rxe: bad ICRC from {peer:w}")
                        .summary("a packet arrived with a bad ICRC")
                        .likely(
                                Cause.BAD_CRC,
                                "The packet changed on its way, or the two ends work the ICRC out differently."),
                symptom("rdma_rxe: <failed to add|unable to create ipv4 udp tunnel|failed to create udp socket>")
                        .summary("no rxe device could be made")
                        .likely(Cause.NO_DEVICE, "The interface is unsuitable, or UDP port 4791 is taken."),
                followUp("a queue pair entered the error state", "qp#{qpn} moved to error state"));
    }
}
