package dev.verbena.verbs;

import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.Failures;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Requests for a send queue that share one doorbell. C name: {@code ibv_wr_post(3)}.
 *
 * {@snippet :
 * batch.write(1, remote.address(), remote.key()).from(data, 0, 4096).unsignalled();
 * batch.send(2).from(header, 0, 16).from(body, 0, 100);
 * boolean posted = batch.post();
 * }
 *
 * <p>A batch is reusable, allocates nothing, and is for one thread at a time; a queue pair can have many. The current
 * request is the one that was begun last. A call that is misused throws, and drops the current request but not the
 * earlier ones.
 *
 * <p>Requests run and complete in the order in which they were posted. From posting until its completion, or that of a
 * later request, a request's buffers belong to the device. A request that fails after it was posted completes with an
 * error, and its queue pair flushes all later ones, and any earlier one that has not finished.
 */
public final class SendBatch {
    private final QueuePair queuePair;
    private final RequestBuilder builder;
    private final long maxReadEntries;
    private final DeviceInfo info;
    private final boolean datagrams;

    SendBatch(QueuePair queuePair, int capacity) {
        this.queuePair = queuePair;
        QueuePairOptions options = queuePair.options();
        info = queuePair.domain().device().info();
        builder = new RequestBuilder(queuePair.domain(), capacity, options.gatherEntries(), options.inlineBytes());
        maxReadEntries = info.limit(Limit.READ_LIST_ENTRIES);
        datagrams = options.queueKey().isPresent();
    }

    /**
     * Begins a Send, which takes one of the peer's receives. On iWARP, it completes when it has been sent, not when it
     * has arrived, and it ends the connection if no receive is posted. C name: {@code ibv_wr_send}.
     */
    public SendBatch send(long id) {
        builder.begin(Opcode.SEND, id);
        return this;
    }

    /**
     * Begins a Send with Invalidate, which also revokes the peer's grant with this key.
     * C name: {@code ibv_wr_send_inv}.
     *
     * @see Capability#REMOTE_INVALIDATION
     */
    public SendBatch sendInvalidating(long id, int remoteKey) {
        info.require(Capability.REMOTE_INVALIDATION);
        checkReliable();
        WorkRequest request = builder.begin(Opcode.SEND, id);
        request.invalidates = true;
        request.remoteKey = remoteKey;
        return this;
    }

    /**
     * Begins an RDMA Write, which gives the peer no completion. On iWARP, it completes when it has been sent; once a
     * later Read completes, it has arrived. C name: {@code ibv_wr_rdma_write}.
     */
    public SendBatch write(long id, long remoteAddress, int remoteKey) {
        return beginRemote(Opcode.WRITE, id, remoteAddress, remoteKey);
    }

    /**
     * Begins a Read of the peer's memory. If that is being changed meanwhile, the data may be a mix of old and new.
     * C name: {@code ibv_wr_rdma_read}.
     *
     * @throws IllegalStateException if the connection's outbound read depth is 0
     */
    public SendBatch read(long id, long remoteAddress, int remoteKey) {
        checkReadDepth();
        return beginRemote(Opcode.READ, id, remoteAddress, remoteKey);
    }

    /**
     * Begins an atomic fetch-and-add on 8 bytes at an aligned address, which the peer keeps in its own byte order.
     * Their old value is placed in the one buffer of 8 bytes given to {@link #into}. It counts against the read depth.
     * C name: {@code ibv_wr_atomic_fetch_add}.
     *
     * @see Capability#ATOMICS
     */
    public SendBatch fetchAdd(long id, long remoteAddress, int remoteKey, long addend) {
        return beginAtomic(Opcode.FETCH_ADD, id, remoteAddress, remoteKey, addend, 0);
    }

    /** As {@link #fetchAdd}, but replaces the value if it is as expected. C name: {@code ibv_wr_atomic_cmp_swp}. */
    public SendBatch compareSwap(long id, long remoteAddress, int remoteKey, long expected, long replacement) {
        return beginAtomic(Opcode.COMPARE_SWAP, id, remoteAddress, remoteKey, expected, replacement);
    }

    private SendBatch beginAtomic(Opcode opcode, long id, long remoteAddress, int remoteKey, long operand, long swap) {
        info.require(Capability.ATOMICS);
        if (remoteAddress % Long.BYTES != 0) {
            throw new IllegalArgumentException(
                    "remoteAddress is 0x" + Long.toHexString(remoteAddress) + ", but must be a multiple of 8");
        }
        checkReadDepth();
        beginRemote(opcode, id, remoteAddress, remoteKey);
        builder.current().operand = operand;
        builder.current().swap = swap;
        return this;
    }

    private void checkReadDepth() {
        checkReliable();
        if (queuePair.outboundReadDepth() == 0 && queuePair.state() == QueuePair.State.READY_TO_SEND) {
            throw new IllegalStateException("The connection allows no Reads: its outbound read depth is 0");
        }
    }

    private void checkReliable() {
        if (datagrams) {
            throw new IllegalStateException("A queue pair for datagrams takes only plain Sends");
        }
    }

    private SendBatch beginRemote(Opcode opcode, long id, long remoteAddress, int remoteKey) {
        checkReliable();
        WorkRequest request = builder.begin(opcode, id);
        request.remoteAddress = remoteAddress;
        request.remoteKey = remoteKey;
        return this;
    }

    /**
     * Adds a request that binds a grant (a memory window) to part of a region. This queue pair's peer can then access
     * that part, with the rkey that {@link Grant#key} gives from now on. The region needs {@link Access#GRANT}, and
     * {@link Access#LOCAL_WRITE} too if the peer is to write. The request fails with {@code MW_BIND_ERR} if the grant
     * is still bound. C name: {@code ibv_wr_bind_mw}.
     *
     * @param access {@link Access#REMOTE_READ} or {@link Access#REMOTE_WRITE}
     * @throws RdmaException if the device must register the memory to grant it, and cannot
     */
    public SendBatch grant(long id, Grant grant, MemoryRegion region, long offset, long length, Access access)
            throws RdmaException {
        return grant(id, grant, region, offset, length, remoteRight(access));
    }

    /** As {@link #grant(long, Grant, MemoryRegion, long, long, Access)}, with both rights. */
    public SendBatch grant(
            long id, Grant grant, MemoryRegion region, long offset, long length, Access first, Access second)
            throws RdmaException {
        return grant(id, grant, region, offset, length, remoteRight(first) | remoteRight(second));
    }

    SendBatch grant(long id, Grant grant, MemoryRegion region, long offset, long length, int rights)
            throws RdmaException {
        Checks.between("length", length, 1, Long.MAX_VALUE);
        WorkRequest request = beginOn(grant, Opcode.GRANT, id);
        builder.addEntry(request, region, offset, length, Access.GRANT);
        long most = region.domain().device().info().limit(Limit.GRANT_BYTES);
        if (length > most) {
            throw builder.refuse(new IllegalArgumentException(
                    "length is " + length + ", but a grant on this device covers at most " + Failures.bytes(most)));
        }
        if ((rights & AccessFlags.REMOTE_WRITE) != 0 && (region.rights & AccessFlags.LOCAL_WRITE) == 0) {
            throw builder.refuse(new IllegalArgumentException(
                    "region needs Access.LOCAL_WRITE to be granted for writing, but has " + region.access()));
        }
        try {
            grant.aim(region, offset, length, rights);
        } catch (RdmaException e) {
            throw builder.refuse(e);
        }
        request.rights = rights;
        request.remoteKey = grant.key();
        return this;
    }

    static int remoteRight(Access access) {
        return switch (access) {
            case REMOTE_READ -> AccessFlags.REMOTE_READ;
            case REMOTE_WRITE -> AccessFlags.REMOTE_WRITE;
            default ->
                throw new IllegalArgumentException(
                        "access is " + access + ", but a grant gives only REMOTE_READ and REMOTE_WRITE");
        };
    }

    /**
     * Adds a request that invalidates a grant. Once it has completed, the peer cannot reach the memory, and the grant
     * can be bound again. Revoking an unbound grant does nothing. C name: {@code ibv_wr_local_inv}.
     */
    public SendBatch revoke(long id, Grant grant) {
        beginOn(grant, Opcode.REVOKE, id).remoteKey = grant.key();
        return this;
    }

    private WorkRequest beginOn(Grant grant, Opcode opcode, long id) {
        if (!grant.queuePair.equals(queuePair)) {
            throw new IllegalArgumentException("grant belongs to another queue pair");
        }
        checkReliable();
        grant.lifetime.checkOpen();
        WorkRequest request = builder.begin(opcode, id);
        request.grant = grant.handle;
        return request;
    }

    /** Adds a buffer to the gather list of the current Send or Write. C name: {@code ibv_wr_set_sge_list}. */
    public SendBatch from(MemoryRegion region, long offset, long length) {
        WorkRequest request = outgoing("from");
        if (request.inline) {
            throw builder.refuse(new IllegalStateException("An inline request cannot also gather from a region"));
        }
        builder.addEntry(request, region, offset, length, null);
        return this;
    }

    /**
     * Copies bytes into the current Send or Write, so that they need no region and can be changed at once.
     * C name: {@code ibv_wr_set_inline_data}.
     *
     * @see QueuePairOptions#withInlineBytes
     */
    public SendBatch inline(MemorySegment data, long offset, int length) {
        WorkRequest request = outgoing("inline");
        try {
            if (request.entries > 0) {
                throw new IllegalStateException("A request that gathers from a region cannot also be inline");
            }
            Checks.between("the inline length", request.length + length, 0, request.inlineData.length);
            Checks.range("data", offset, length, data.byteSize());
            MemorySegment.copy(data, ValueLayout.JAVA_BYTE, offset, request.inlineData, (int) request.length, length);
        } catch (RuntimeException e) {
            throw builder.refuse(e);
        }
        request.inline = true;
        request.length += length;
        return this;
    }

    private WorkRequest outgoing(String method) {
        WorkRequest request = builder.current();
        if (request.opcode != Opcode.SEND && request.opcode != Opcode.WRITE) {
            throw misplaced(method, request);
        }
        return request;
    }

    /** Adds a buffer, with {@link Access#READ_SINK}, to the current Read, or one for an atomic's old value. */
    public SendBatch into(MemoryRegion region, long offset, long length) {
        WorkRequest request = builder.current();
        if (isAtomic(request)) {
            builder.addEntry(request, region, offset, length, Access.LOCAL_WRITE);
            return this;
        }
        if (request.opcode != Opcode.READ) {
            throw misplaced("into", request);
        }
        if (request.entries == maxReadEntries) {
            throw builder.refuse(new IllegalArgumentException(
                    "Read " + request.id + " has more entries than the " + maxReadEntries + " that the device allows"));
        }
        builder.addEntry(request, region, offset, length, Access.READ_SINK);
        return this;
    }

    /**
     * Lets the current request succeed without a completion. Its place in the send queue stays taken until the
     * completion of a later request has been polled, so signal one before the queue is full.
     */
    public SendBatch unsignalled() {
        builder.current().signalled = false;
        return this;
    }

    /** Holds the current request back until all earlier Reads have completed. C name: {@code IBV_SEND_FENCE}. */
    public SendBatch fenced() {
        builder.current().fenced = true;
        return this;
    }

    /** Makes a Send, or a Write with immediate data, wake a peer that is in {@link CompletionQueue#awaitSolicited}. */
    public SendBatch solicited() {
        WorkRequest request = builder.current();
        if (request.opcode != Opcode.SEND && !request.hasImmediate) {
            throw misplaced("solicited", request);
        }
        request.solicited = true;
        return this;
    }

    /**
     * Adds 32 bits to the current Send or Write, for the peer's completion. A Write then takes one of the peer's
     * receives. C names: {@code ibv_wr_send_imm} and {@code ibv_wr_rdma_write_imm}.
     *
     * @see Capability#IMMEDIATE_DATA
     */
    public SendBatch immediate(int data) {
        WorkRequest request = outgoing("immediate");
        try {
            info.require(Capability.IMMEDIATE_DATA);
        } catch (UnsupportedOperationException e) {
            throw builder.refuse(e);
        }
        if (request.invalidates) {
            throw builder.refuse(new IllegalStateException("A Send that invalidates cannot carry immediate data"));
        }
        request.hasImmediate = true;
        request.immediate = data;
        return this;
    }

    /** Sets the destination of the current datagram. C name: {@code ibv_wr_set_ud_addr}. */
    public SendBatch to(AddressHandle port, int remoteQueuePair, int queueKey) {
        WorkRequest request = builder.current();
        try {
            if (!datagrams) {
                throw new IllegalStateException("to() applies only to a queue pair for datagrams");
            }
            port.lifetime.checkOpen();
            if (!port.domain.equals(queuePair.domain())) {
                throw new IllegalArgumentException("port belongs to another protection domain");
            }
            request.remoteQueuePair = Checks.between("remoteQueuePair", remoteQueuePair, 0, 0xFF_FFFF);
        } catch (RuntimeException e) {
            throw builder.refuse(e);
        }
        request.route = port.handle;
        request.remoteKey = queueKey;
        return this;
    }

    private static boolean isAtomic(WorkRequest request) {
        return request.opcode == Opcode.FETCH_ADD || request.opcode == Opcode.COMPARE_SWAP;
    }

    /** Makes the checks that need the finished request. */
    private void checkComplete(WorkRequest request) {
        if (isAtomic(request) && (request.entries != 1 || request.length != Long.BYTES)) {
            throw new IllegalStateException("Request " + request.id + " is an atomic, and needs one buffer of 8 bytes");
        }
        if (datagrams && request.route == null) {
            throw new IllegalStateException("Request " + request.id + " is a datagram, and needs to()");
        }
        if (datagrams && request.length > info.limit(Limit.DATAGRAM_BYTES)) {
            throw new IllegalStateException(
                    "Request " + request.id + " has " + request.length + " bytes, but a datagram holds "
                            + info.limit(Limit.DATAGRAM_BYTES) + " [" + Cause.MESSAGE_TOO_LONG.id() + "]");
        }
    }

    private IllegalStateException misplaced(String method, WorkRequest request) {
        return builder.refuse(new IllegalStateException(method + "() does not apply to a " + request.opcode));
    }

    /** The number of requests in the batch. */
    public int size() {
        return builder.list.size();
    }

    /**
     * Posts all the requests and empties the batch; or, if the send queue lacks room for them all, posts none, keeps
     * them and returns false. Polling a completion makes room. A queue pair that has failed accepts requests and
     * flushes them. C name: {@code ibv_wr_complete}.
     *
     * <p>The requests are carried out whether or not the program polls. A software provider may hold back a post in a
     * burst, so that it shares a system call with those behind it. A poll, a wait, a disconnect or a close sends it at
     * once, and otherwise the device does within about half a millisecond. A lone post is not held back, nor is a Write
     * of a flag of up to 8 bytes behind longer data.
     *
     * @throws IllegalStateException if the queue pair is not connected yet or is closed, or a request is incomplete
     */
    public boolean post() {
        for (int index = 0; index < size(); index++) {
            checkComplete(builder.list.get(index));
        }
        boolean posted = queuePair.handle.postSends(builder.list);
        if (posted) {
            clear();
        }
        return posted;
    }

    /** Drops the requests. C name: {@code ibv_wr_abort}. */
    public void clear() {
        builder.clear();
    }
}
