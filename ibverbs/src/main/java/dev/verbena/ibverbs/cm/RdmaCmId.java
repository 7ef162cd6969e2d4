package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.RdmaCma.ConnParam;
import dev.verbena.ibverbs.ffi.Sockaddr;
import dev.verbena.ibverbs.ffi.Verbs.Context;
import dev.verbena.ibverbs.ffi.Verbs.DeviceStruct;
import dev.verbena.verbs.QueuePairOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * An {@code rdma_cm_id}. One handler owns it at a time. librdmacm does not own our
 * queue pairs, so they are passed by number.
 */
public final class RdmaCmId {
    private final EventThread eventThread;
    private final long token;
    private final long id;

    private RdmaCmId(EventThread eventThread, long token, long id) {
        this.eventThread = eventThread;
        this.token = token;
        this.id = id;
    }

    static long createNative(long channel, long token) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(ValueLayout.JAVA_LONG).address();
            NativeLibrary.RDMACM.callChecked("rdma_create_id", channel, out, token, RdmaCma.RDMA_PS_TCP);
            return NativeMemory.pointerAt(out);
        }
    }

    static RdmaCmId create(EventThread eventThread, EventHandler handler) throws ErrnoException {
        long token = eventThread.register(handler);
        try {
            return new RdmaCmId(eventThread, token, createNative(eventThread.cmChannel(), token));
        } catch (ErrnoException e) {
            eventThread.unregister(token);
            throw e;
        }
    }

    /** Takes over the new id of a connection request. It must be called on the event thread. */
    static RdmaCmId adopt(EventThread eventThread, long id, EventHandler handler) {
        long token = eventThread.register(handler);
        RdmaCma.Id.CONTEXT.set(id, token);
        return new RdmaCmId(eventThread, token, id);
    }

    void setHandler(EventHandler handler) {
        eventThread.reassign(token, handler);
    }

    InetSocketAddress localAddress() {
        return Sockaddr.read(RdmaCma.Id.SRC_ADDR.addressIn(id));
    }

    /** The device that librdmacm has found for an id's address. */
    static Optional<String> deviceNameOf(long id) {
        long context = RdmaCma.Id.VERBS.get(id);
        return context == 0 ? Optional.empty() : Optional.of(DeviceStruct.NAME.getString(Context.DEVICE.get(context)));
    }

    Optional<String> deviceName() {
        return deviceNameOf(id);
    }

    boolean isOn(String device) {
        return deviceName().equals(Optional.of(device));
    }

    /** On RoCE and iWARP this is the IP header's byte. On InfiniBand, the subnet manager takes it for a QoS class. */
    void setTrafficClass(OptionalInt trafficClass) throws ErrnoException {
        if (trafficClass.isPresent()) {
            try (Arena arena = Arena.ofConfined()) {
                long value = arena.allocateFrom(ValueLayout.JAVA_BYTE, (byte) trafficClass.getAsInt())
                        .address();
                NativeLibrary.RDMACM.callChecked(
                        "rdma_set_option", id, RdmaCma.RDMA_OPTION_ID, RdmaCma.RDMA_OPTION_ID_TOS, value, Byte.BYTES);
            }
        }
    }

    void listen(InetSocketAddress address, int backlog) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            // Connections that an earlier listener accepted keep its port, unless both allow reuse.
            long on = arena.allocateFrom(ValueLayout.JAVA_INT, 1).address();
            NativeLibrary.RDMACM.call(
                    "rdma_set_option", id, RdmaCma.RDMA_OPTION_ID, RdmaCma.RDMA_OPTION_ID_REUSEADDR, on, Integer.BYTES);
            NativeLibrary.RDMACM.callChecked("rdma_bind_addr", id, Sockaddr.write(arena, address));
            NativeLibrary.RDMACM.callChecked("rdma_listen", id, backlog);
        }
    }

    void resolveAddress(InetAddress source, InetSocketAddress peer, int millis) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            long from = Sockaddr.write(arena, new InetSocketAddress(source, 0));
            NativeLibrary.RDMACM.callChecked("rdma_resolve_addr", id, from, Sockaddr.write(arena, peer), millis);
        }
    }

    void resolveRoute(int millis) throws ErrnoException {
        NativeLibrary.RDMACM.callChecked("rdma_resolve_route", id, millis);
    }

    /** Fills in an {@code ibv_qp_attr} for the state that is set in it, and returns the mask. */
    public int initQpAttr(Arena arena, long attributes) throws ErrnoException {
        MemorySegment mask = arena.allocate(ValueLayout.JAVA_INT);
        NativeLibrary.RDMACM.callChecked("rdma_init_qp_attr", id, attributes, mask.address());
        return mask.get(ValueLayout.JAVA_INT, 0);
    }

    void connect(int queuePair, QueuePairOptions options, byte[] data) throws ErrnoException {
        callWithConnParam(
                "rdma_connect", queuePair, options, options.outboundReadDepth(), options.inboundReadDepth(), data);
    }

    void accept(int queuePair, QueuePairOptions options, int outboundReadDepth, int inboundReadDepth, byte[] data)
            throws ErrnoException {
        callWithConnParam("rdma_accept", queuePair, options, outboundReadDepth, inboundReadDepth, data);
    }

    private void callWithConnParam(
            String function,
            int queuePair,
            QueuePairOptions options,
            int outboundReadDepth,
            int inboundReadDepth,
            byte[] data)
            throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            long parameters = ConnParam.STRUCT.allocate(arena);
            ConnParam.PRIVATE_DATA.set(parameters, copy(arena, data));
            ConnParam.PRIVATE_DATA_LEN.set(parameters, data.length);
            ConnParam.INITIATOR_DEPTH.set(parameters, outboundReadDepth);
            ConnParam.RESPONDER_RESOURCES.set(parameters, inboundReadDepth);
            ConnParam.FLOW_CONTROL.set(parameters, 1);
            ConnParam.RETRY_COUNT.set(parameters, options.retries().timeouts());
            ConnParam.RNR_RETRY_COUNT.set(parameters, options.retries().notReady());
            ConnParam.SRQ.set(parameters, options.sharedReceiveQueue().isPresent() ? 1 : 0);
            ConnParam.QP_NUM.set(parameters, queuePair);
            NativeLibrary.RDMACM.callChecked(function, id, parameters);
        }
    }

    void establish() throws ErrnoException {
        NativeLibrary.RDMACM.callChecked("rdma_establish", id);
    }

    /** The result is ignored, because the call fails only if the client has gone already. */
    void reject(byte[] data) {
        try (Arena arena = Arena.ofConfined()) {
            NativeLibrary.RDMACM.call("rdma_reject", id, copy(arena, data), data.length);
        }
    }

    void disconnect() {
        NativeLibrary.RDMACM.call("rdma_disconnect", id);
    }

    void destroy() {
        // The handler stays registered until the id is gone, so that a closing device finds it and waits for its lock.
        NativeLibrary.RDMACM.call("rdma_destroy_id", id);
        eventThread.unregister(token);
    }

    private static long copy(Arena arena, byte[] data) {
        return data.length == 0
                ? 0
                : arena.allocateFrom(ValueLayout.JAVA_BYTE, data).address();
    }
}
