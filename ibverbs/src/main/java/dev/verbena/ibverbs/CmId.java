package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Cm.ConnParam;
import dev.verbena.verbs.QueuePairOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** An {@code rdma_cm_id}, for one owner at a time to use under its lock. Queue pairs are ours, and named by number. */
final class CmId {
    private final EventLoop loop;
    private final long token;
    private final long id;

    private CmId(EventLoop loop, long token, long id) {
        this.loop = loop;
        this.token = token;
        this.id = id;
    }

    static long createNative(long channel, long token) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(ValueLayout.JAVA_LONG).address();
            Library.CM.check("rdma_create_id", channel, out, token, Cm.RDMA_PS_TCP);
            return Field.pointerAt(out);
        }
    }

    static CmId create(EventLoop loop, EventLoop.Owner owner) throws Errno {
        long token = loop.register(owner);
        try {
            return new CmId(loop, token, createNative(loop.cmChannel, token));
        } catch (Errno e) {
            loop.forget(token);
            throw e;
        }
    }

    /** Takes over the id that a connection request has made. Only on the event thread. */
    static CmId adopt(EventLoop loop, long id, EventLoop.Owner owner) {
        long token = loop.register(owner);
        Cm.Id.CONTEXT.set(id, token);
        return new CmId(loop, token, id);
    }

    void reassign(EventLoop.Owner owner) {
        loop.reassign(token, owner);
    }

    InetSocketAddress localAddress() {
        return SocketAddresses.read(Cm.Id.SRC_ADDR.at(id));
    }

    void listen(InetSocketAddress address, int backlog) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            // Connections that an earlier listener accepted keep its port, unless both allow reuse.
            long on = arena.allocateFrom(ValueLayout.JAVA_INT, 1).address();
            Library.CM.call("rdma_set_option", id, Cm.RDMA_OPTION_ID, Cm.RDMA_OPTION_ID_REUSEADDR, on, Integer.BYTES);
            Library.CM.check("rdma_bind_addr", id, SocketAddresses.write(arena, address));
            Library.CM.check("rdma_listen", id, backlog);
        }
    }

    void resolveAddress(InetAddress source, InetSocketAddress peer, int millis) throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            long from = SocketAddresses.write(arena, new InetSocketAddress(source, 0));
            Library.CM.check("rdma_resolve_addr", id, from, SocketAddresses.write(arena, peer), millis);
        }
    }

    void resolveRoute(int millis) throws Errno {
        Library.CM.check("rdma_resolve_route", id, millis);
    }

    /** Fills in a {@code ibv_qp_attr} for the state that it names, and returns the mask. */
    int fillAttributes(Arena arena, long attributes) throws Errno {
        MemorySegment mask = arena.allocate(ValueLayout.JAVA_INT);
        Library.CM.check("rdma_init_qp_attr", id, attributes, mask.address());
        return mask.get(ValueLayout.JAVA_INT, 0);
    }

    /** Calls {@code rdma_connect} or {@code rdma_accept}. */
    void offer(
            String function,
            int queuePair,
            QueuePairOptions options,
            int outboundReadDepth,
            int inboundReadDepth,
            byte[] data)
            throws Errno {
        try (Arena arena = Arena.ofConfined()) {
            long parameters = ConnParam.STRUCT.in(arena);
            ConnParam.PRIVATE_DATA.set(parameters, copy(arena, data));
            ConnParam.PRIVATE_DATA_LEN.set(parameters, data.length);
            ConnParam.INITIATOR_DEPTH.set(parameters, outboundReadDepth);
            ConnParam.RESPONDER_RESOURCES.set(parameters, inboundReadDepth);
            ConnParam.FLOW_CONTROL.set(parameters, 1);
            ConnParam.RETRY_COUNT.set(parameters, options.retries().timeouts());
            ConnParam.RNR_RETRY_COUNT.set(parameters, options.retries().notReady());
            ConnParam.SRQ.set(parameters, options.sharedReceiveQueue().isPresent() ? 1 : 0);
            ConnParam.QP_NUM.set(parameters, queuePair);
            Library.CM.check(function, id, parameters);
        }
    }

    void establish() throws Errno {
        Library.CM.check("rdma_establish", id);
    }

    /** Fails only if the caller has gone, which is as good. */
    void reject(byte[] data) {
        try (Arena arena = Arena.ofConfined()) {
            Library.CM.call("rdma_reject", id, copy(arena, data), data.length);
        }
    }

    void disconnect() {
        Library.CM.call("rdma_disconnect", id);
    }

    void destroy() {
        // In this order, so that a closing device still finds the owner and waits for it.
        Library.CM.call("rdma_destroy_id", id);
        loop.forget(token);
    }

    private static long copy(Arena arena, byte[] data) {
        return data.length == 0
                ? 0
                : arena.allocateFrom(ValueLayout.JAVA_BYTE, data).address();
    }
}
