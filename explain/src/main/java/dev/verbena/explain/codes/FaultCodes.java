package dev.verbena.explain.codes;

import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The codes that a log gives for one fault. A code that the log does not give is null. */
public record FaultCodes(
        @Nullable Status status,
        @Nullable Long vendorError,
        @Nullable Long qpn,
        @Nullable IbvEventType asyncEvent,
        @Nullable RdmaCmEventType cmEvent,
        @Nullable Long rejectReason,
        @Nullable VerbsCall call,
        @Nullable LinuxErrno errno,
        @Nullable Long bugcheck,
        @Nullable String module,
        @Nullable String device,
        @Nullable String peer) {
    public static final FaultCodes NONE =
            new FaultCodes(null, null, null, null, null, null, null, null, null, null, null, null);

    public FaultCodes withStatus(@Nullable Status value) {
        return new FaultCodes(
                value,
                vendorError,
                qpn,
                asyncEvent,
                cmEvent,
                rejectReason,
                call,
                errno,
                bugcheck,
                module,
                device,
                peer);
    }

    public FaultCodes withVendorError(@Nullable Long value) {
        return new FaultCodes(
                status, value, qpn, asyncEvent, cmEvent, rejectReason, call, errno, bugcheck, module, device, peer);
    }

    public FaultCodes withQpn(@Nullable Long value) {
        return new FaultCodes(
                status,
                vendorError,
                value,
                asyncEvent,
                cmEvent,
                rejectReason,
                call,
                errno,
                bugcheck,
                module,
                device,
                peer);
    }

    public FaultCodes withAsyncEvent(@Nullable IbvEventType value) {
        return new FaultCodes(
                status, vendorError, qpn, value, cmEvent, rejectReason, call, errno, bugcheck, module, device, peer);
    }

    public FaultCodes withCmEvent(@Nullable RdmaCmEventType value) {
        return new FaultCodes(
                status, vendorError, qpn, asyncEvent, value, rejectReason, call, errno, bugcheck, module, device, peer);
    }

    public FaultCodes withRejectReason(@Nullable Long value) {
        return new FaultCodes(
                status, vendorError, qpn, asyncEvent, cmEvent, value, call, errno, bugcheck, module, device, peer);
    }

    public FaultCodes withCall(@Nullable VerbsCall value) {
        return new FaultCodes(
                status,
                vendorError,
                qpn,
                asyncEvent,
                cmEvent,
                rejectReason,
                value,
                errno,
                bugcheck,
                module,
                device,
                peer);
    }

    public FaultCodes withErrno(@Nullable LinuxErrno value) {
        return new FaultCodes(
                status,
                vendorError,
                qpn,
                asyncEvent,
                cmEvent,
                rejectReason,
                call,
                value,
                bugcheck,
                module,
                device,
                peer);
    }

    public FaultCodes withBugcheck(@Nullable Long value) {
        return new FaultCodes(
                status, vendorError, qpn, asyncEvent, cmEvent, rejectReason, call, errno, value, module, device, peer);
    }

    public FaultCodes withModule(@Nullable String value) {
        return new FaultCodes(
                status,
                vendorError,
                qpn,
                asyncEvent,
                cmEvent,
                rejectReason,
                call,
                errno,
                bugcheck,
                value,
                device,
                peer);
    }

    public FaultCodes withDevice(@Nullable String value) {
        return new FaultCodes(
                status,
                vendorError,
                qpn,
                asyncEvent,
                cmEvent,
                rejectReason,
                call,
                errno,
                bugcheck,
                module,
                value,
                peer);
    }

    public FaultCodes withPeer(@Nullable String value) {
        return new FaultCodes(
                status,
                vendorError,
                qpn,
                asyncEvent,
                cmEvent,
                rejectReason,
                call,
                errno,
                bugcheck,
                module,
                device,
                value);
    }

    /** Whether both could describe the same fault: no identifying code has two different values. */
    public boolean isConsistentWith(FaultCodes other) {
        return agree(status, other.status)
                && agree(qpn, other.qpn)
                && agree(asyncEvent, other.asyncEvent)
                && agree(cmEvent, other.cmEvent)
                && agree(errno, other.errno)
                && agree(peer, other.peer)
                && agree(call, other.call);
    }

    /** Whether {@code other} gives no vendor code, QPN, peer or device that is already set here. */
    public boolean lacksDetailsOf(FaultCodes other) {
        return (vendorError == null || other.vendorError == null)
                && (qpn == null || other.qpn == null)
                && (peer == null || other.peer == null)
                && (device == null || other.device == null);
    }

    /** Returns these codes, with each missing one taken from {@code other}. */
    public FaultCodes orElse(FaultCodes other) {
        return new FaultCodes(
                either(status, other.status),
                either(vendorError, other.vendorError),
                either(qpn, other.qpn),
                either(asyncEvent, other.asyncEvent),
                either(cmEvent, other.cmEvent),
                either(rejectReason, other.rejectReason),
                either(call, other.call),
                either(errno, other.errno),
                either(bugcheck, other.bugcheck),
                either(module, other.module),
                either(device, other.device),
                either(peer, other.peer));
    }

    /**
     * Returns the meaning of the status, the event or the failed call, in that order of preference, or an empty string.
     */
    public String summary() {
        return status != null
                ? WcStatuses.meaning(status)
                : asyncEvent != null
                        ? asyncEvent.meaning
                        : cmEvent != null ? cmEvent.meaning : call != null ? call.failure : "";
    }

    /** Returns the causes that the status, the event or the failed call suggests, in that order of preference. */
    public List<CandidateCause> causes() {
        if (status != null && status != Status.SUCCESS) {
            return WcStatuses.causes(status);
        }
        return asyncEvent != null
                ? asyncEvent.causes()
                : cmEvent != null ? cmEvent.causes(errno, rejectReason) : call != null ? call.causes(errno) : List.of();
    }

    /** Returns the codes under their JSON keys. */
    public Map<String, String> toMap() {
        Map<String, String> map = new LinkedHashMap<>();
        put(map, "wc_status", status);
        put(map, "vendor_err", vendorError);
        put(map, "async_event", asyncEvent);
        put(map, "cm_event", cmEvent);
        put(map, "reject_reason", rejectReason == null ? null : rejectReason.toString());
        put(map, "errno", errno);
        put(map, "qpn", qpn);
        put(map, "bugcheck", bugcheck);
        put(map, "module", module);
        put(map, "device", device);
        put(map, "peer", peer);
        return map;
    }

    /** Returns each code with its meaning. */
    public List<DecodedField> toFields() {
        List<DecodedField> fields = new ArrayList<>();
        if (status != null) {
            fields.add(new DecodedField("status", status.code() + " " + status, WcStatuses.meaning(status)));
        }
        if (vendorError != null) {
            fields.add(new DecodedField(
                    "vendor code",
                    Numbers.hex(vendorError) + " (" + vendorError + ")",
                    VendorCode.describe(vendorError, status)));
        }
        if (asyncEvent != null) {
            fields.add(new DecodedField("event", asyncEvent.code + " " + asyncEvent, asyncEvent.meaning));
        }
        if (cmEvent != null) {
            fields.add(new DecodedField("CM event", cmEvent.code + " " + cmEvent, cmEvent.meaning));
        }
        if (rejectReason != null) {
            fields.add(
                    new DecodedField("reject reason", rejectReason.toString(), CmRejectReasons.meaning(rejectReason)));
        }
        if (errno != null) {
            fields.add(new DecodedField("errno", errno.code + " " + errno, errno.text));
        }
        if (bugcheck != null) {
            Bugcheck known = Bugcheck.of(bugcheck);
            fields.add(new DecodedField(
                    "bugcheck", (Numbers.hex(bugcheck) + " " + known.name()).strip(), known.meaning()));
        }
        if (qpn != null) {
            fields.add(new DecodedField("queue pair", Numbers.hex(qpn), ""));
        }
        if (device != null) {
            fields.add(new DecodedField("device", device, ""));
        }
        if (peer != null) {
            fields.add(new DecodedField("peer", peer, ""));
        }
        return fields;
    }

    private static void put(Map<String, String> map, String key, @Nullable Object value) {
        if (value != null) {
            map.put(key, value instanceof Long number ? Numbers.hex(number) : value.toString());
        }
    }

    private static boolean agree(@Nullable Object one, @Nullable Object other) {
        return one == null || other == null || one.equals(other);
    }

    private static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
        return first != null ? first : second;
    }
}
