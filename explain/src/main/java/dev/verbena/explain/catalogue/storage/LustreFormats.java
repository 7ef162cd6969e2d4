package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;

import dev.verbena.explain.codes.CmRejectReasons;
import dev.verbena.explain.codes.IbvEventType;
import dev.verbena.explain.codes.RdmaCmEventType;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lustre's o2iblnd (lnet/klnds/o2iblnd/o2iblnd_cb.c). */
public final class LustreFormats {
    private static final Pattern O2IB = Pattern.compile("o2ib|kiblnd");

    private LustreFormats() {}

    public static List<LogFormat> formats() {
        return Stream.of(
                        fault("kiblnd_{Function:w} ASSERTION(")
                                .summary("an assertion failed in o2iblnd")
                                .notInPrefilter()
                                .certain(
                                        Cause.DRIVER_BUG,
                                        "The driver found its own state wrong, and stopped the thread."),
                        fault(
                                        "Timed out RDMA with {peer:w}",
                                        "Timed out tx for {peer:w}",
                                        "Timed out tx: {Queue:w}",
                                        "Timed out for RDMA connect request with {peer:w}")
                                .summary("a transfer to a peer timed out")
                                .likely(
                                        Cause.PEER_UNREACHABLE,
                                        "The peer returned no completion or credit within LNet's timeout.")
                                .step("Try 'lctl ping NID', and read the peer's log for the same minute."),
                        fault(
                                        "Rx from {peer:w} failed: {status}",
                                        "RDMA (tx: {:w}) failed: {status}",
                                        "FastReg failed: {status}",
                                        "Tx - {peer:w} cookie {:x} sending {} waiting {}: failed {status}")
                                .notInPrefilter(),
                        prefilterKeywords("kiblnd_<rx_complete|tx_complete|complete|cm_callback|rejected>"),
                        fault("{peer:w} rejected: no listener at {Port}")
                                .rejected(CmRejectReasons.INVALID_SERVICE_ID)
                                .step("On the peer, check that LNet is up on this network: 'lnetctl net show'."),
                        fault("{peer:w} rejected: <consumer defined fatal error|o2iblnd>")
                                .rejected(CmRejectReasons.CONSUMER_DEFINED),
                        fault("{peer:w} rejected: reason {reason}", "{peer:w}: REJECTED {outcome}")
                                .cmEvent(RdmaCmEventType.REJECTED)
                                .notInPrefilter(),
                        fault("{peer:w}: ADDR ERROR {outcome}").cmEvent(RdmaCmEventType.ADDR_ERROR),
                        fault("{peer:w}: ROUTE ERROR {outcome}").cmEvent(RdmaCmEventType.ROUTE_ERROR),
                        fault("{peer:w}: UNREACHABLE {outcome}")
                                .cmEvent(RdmaCmEventType.UNREACHABLE)
                                .notInPrefilter(),
                        fault("{peer:w}: CONNECT ERROR {outcome}")
                                .cmEvent(RdmaCmEventType.CONNECT_ERROR)
                                .notInPrefilter(),
                        fault("Can't resolve <addr|address|route> for {peer:w}").call(VerbsCall.RESOLVE),
                        fault("Can't accept conn from {peer:w}")
                                .rejected(CmRejectReasons.CONSUMER_DEFINED)
                                .summary("this host rejected a peer's settings")
                                .step(
                                        "Compare ko2iblnd's peer_credits and map_on_demand, and the NIDs, on both hosts."),
                        fault("{peer:w} rejected: incompatible")
                                .rejected(CmRejectReasons.CONSUMER_DEFINED)
                                .notInPrefilter()
                                .step("Compare ko2iblnd's peer_credits and map_on_demand on both hosts."),
                        fault("Error {errno} posting transmit to {peer:w}").call(VerbsCall.POST),
                        fault("Failed to bind * to device(*): {errno}")
                                .call(VerbsCall.RESOLVE)
                                .notInPrefilter(),
                        prefilterKeywords("kiblnd_dev_failover"),
                        fault("Can't query IPoIB interface")
                                .summary("LNet's interface is down or missing")
                                .likely(
                                        Cause.BAD_ADDRESS_CONFIG,
                                        "o2iblnd needs an interface that is up and has an IP address.")
                                .possible(Cause.LINK_DOWN, "The port may have no link."),
                        fault("RDMA has too many fragments for", "RDMA too fragmented for")
                                .summary("a transfer has more fragments than the connection allows")
                                .certain(
                                        Cause.RESOURCE_LIMIT,
                                        "It needs more work requests than were agreed with the peer.")
                                .step("Compare ko2iblnd's map_on_demand and wrq_sge on both hosts."),
                        fault("Fatal device error for NI").asyncEvent(IbvEventType.DEVICE_FATAL),
                        followUp("the connection closed", "Closing conn", "Deleting messages for"))
                .map(format -> format.requiresContext(O2IB).decode(LustreFormats::needsNid))
                .toList();
    }

    private static void needsNid(FormatMatch match) {
        match.rejectIf(match.has("peer") && !match.text("peer").contains("@"));
    }
}
