package dev.verbena.srp.client.channel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.command.DataDirection;
import dev.verbena.srp.client.command.ScsiRequest;
import dev.verbena.srp.rdma.BulkDetector;
import dev.verbena.srp.rdma.SendBatcher;
import dev.verbena.srp.scsi.LunAddress;
import dev.verbena.srp.wire.CommandIu;
import dev.verbena.srp.wire.Iu;
import dev.verbena.srp.wire.LoginResponse;
import dev.verbena.srp.wire.PortId;
import dev.verbena.srp.wire.ResponseIu;
import dev.verbena.srp.wire.SrpProtocolException;
import dev.verbena.srp.wire.TaskManagementIu;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.support.Addresses;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The initiator's end of one RDMA channel. It sends commands within the request limit, grants the target access to each
 * command's buffer, and matches responses to commands by tag. The session's lock guards it.
 */
public final class InitiatorChannel {
    /** Receives the results of commands and task management requests. */
    public interface Callbacks {
        /** The target is done with the request, and any grant of its buffer has been revoked. */
        void onReleased(ScsiRequest request);

        void onTaskManagementResponse(long tag, int code);
    }

    private static final int INDEX_BITS = 8;

    private final ChannelResources resources;

    /** The target's address, with the identifiers that the login used. */
    private final TargetAddress address;

    private final SendBatcher sendQueue;
    private final List<RequestSlot> slots;
    private final List<MemorySegment> responses;
    private final ArrayDeque<RequestSlot> free = new ArrayDeque<>(ChannelResources.COMMAND_SLOTS);
    private final List<RequestSlot> answered = new ArrayList<>(ChannelResources.COMMAND_SLOTS);
    private final BulkDetector bulk = new BulkDetector();
    private final long immediateBytes;

    /** Whether commands carry the key of their queue's whole memory, in place of a grant. */
    private final boolean standingRegistrations;

    private final RetiredRegions retired;

    /** Credits kept back for an abort, and for the reset after it. */
    private final int reservedCredits;

    private long credits;
    private long tagsMade;

    public InitiatorChannel(
            ChannelResources resources, PortId target, LoginResponse login, boolean standingRegistrations) {
        this.standingRegistrations = standingRegistrations;
        this.resources = resources;
        address = resources.address().withIdentifiers(target.extension(), target.guid());
        sendQueue = new SendBatcher(resources.queuePair());
        slots = IntStream.range(0, ChannelResources.COMMAND_SLOTS + ChannelResources.CONTROL_SLOTS)
                .mapToObj(index -> new RequestSlot(index, resources.requests().memory()))
                .toList();
        free.addAll(commandSlots());
        retired = new RetiredRegions(commandSlots());
        responses = resources
                .responses()
                .memory()
                .elements(MemoryLayout.sequenceLayout(ChannelResources.RESPONSE_BYTES, JAVA_BYTE))
                .toList();
        credits = login.credits();
        reservedCredits = Math.min(2, login.credits() - 1);
        // Immediate data is a second entry in the command's gather list, which some adapters do not allow.
        immediateBytes =
                login.takesImmediate() && resources.queuePair().options().gatherEntries() > 1
                        ? Math.min(CommandIu.IMMEDIATE_BYTES, login.maxRequestBytes() - CommandIu.IMMEDIATE_OFFSET)
                        : 0;
    }

    public static String formatAddress(TargetAddress address) {
        return address.serviceId().isEmpty()
                ? Addresses.format(address.socketAddress())
                : Addresses.format(address.socketAddress().getAddress());
    }

    public List<RequestSlot> commandSlots() {
        return slots.subList(0, ChannelResources.COMMAND_SLOTS);
    }

    public boolean canSend() {
        return credits > reservedCredits && !free.isEmpty();
    }

    public boolean hasCommandSentBefore(long time) {
        for (int index = 0; index < ChannelResources.COMMAND_SLOTS; index++) {
            RequestSlot slot = slots.get(index);
            if (slot.awaitsResponse() && slot.sentAt() - time <= 0) {
                return true;
            }
        }
        return false;
    }

    public boolean isIdle() {
        return free.size() == ChannelResources.COMMAND_SLOTS;
    }

    /**
     * Registers the memory and creates the grant that the next command needs. If that fails, the channel stays usable.
     */
    public void prepare(ScsiRequest request) throws RdmaException {
        if (request.direction() != DataDirection.NONE) {
            var _ = regionOf(request);
            RequestSlot slot = free.element();
            if (!standingRegistrations && slot.grant() == null && !isImmediate(request)) {
                slot.setGrant(resources.queuePair().createGrant());
            }
        }
    }

    private MemoryRegion regionOf(ScsiRequest request) throws RdmaException {
        return request.queueState().regionIn(resources.domain(), standingRegistrations);
    }

    private boolean isImmediate(ScsiRequest request) {
        return request.direction() == DataDirection.OUT && request.length() <= immediateBytes;
    }

    /** Adds a prepared command to the batch. If that fails, the channel cannot go on. */
    public void send(ScsiRequest request, long now) throws RdmaException {
        RequestSlot slot = free.element();
        long tag = newTag(slot);
        int bytes = CommandIu.write(slot.iu(), tag, LunAddress.encode(request.lun()), request.cdb());
        boolean out = request.direction() == DataDirection.OUT;
        MemoryRegion region = request.direction() == DataDirection.NONE ? null : regionOf(request);
        boolean immediate = isImmediate(request);
        if (immediate) {
            bytes = CommandIu.addImmediate(slot.iu(), request.length());
        } else if (region != null && standingRegistrations) {
            RemoteRegion remote = request.queueState().remote();
            bytes = CommandIu.addBuffer(
                    slot.iu(), out, remote.address() + request.offset(), remote.key(), request.length());
        } else if (region != null) {
            Grant grant = grant(slot, request, region);
            bytes = CommandIu.addBuffer(slot.iu(), out, grant.address(), grant.key(), request.length());
        }
        addSend(slot, bytes);
        if (immediate) {
            sendQueue.batch().from(requireNonNull(region), request.offset(), request.length());
        }
        free.remove();
        credits--;
        slot.onSent(request, region, tag, now);
    }

    private Grant grant(RequestSlot slot, ScsiRequest request, MemoryRegion region) throws RdmaException {
        Grant grant = requireNonNull(slot.grant());
        Access access = request.direction() == DataDirection.OUT ? Access.REMOTE_READ : Access.REMOTE_WRITE;
        sendQueue.batch().grant(sendQueue.next(), grant, region, request.offset(), request.length(), access);
        slot.onGranted();
        return grant;
    }

    private long newTag(RequestSlot slot) {
        return ++tagsMade << INDEX_BITS | slot.index();
    }

    private void addSend(RequestSlot slot, int bytes) {
        slot.onPosted(sendQueue.next());
        sendQueue.batch().send(slot.lastWrId()).from(resources.requests(), slot.offset(), bytes);
    }

    /** Adds task management to the batch and returns its tag, or 0 if it cannot be sent. */
    public long sendTaskManagement(int function, int lun, long managedTag) {
        RequestSlot control = freeControlSlot();
        if (control == null || credits <= 0) {
            return 0;
        }
        credits--;
        long tag = newTag(control);
        addSend(control, TaskManagementIu.write(control.iu(), tag, LunAddress.encode(lun), function, managedTag));
        return tag;
    }

    private @Nullable RequestSlot freeControlSlot() {
        return slots.subList(ChannelResources.COMMAND_SLOTS, slots.size()).stream()
                .filter(control -> control.lastWrId() <= sendQueue.completed())
                .findFirst()
                .orElse(null);
    }

    /** Ends a command that task management has aborted, once the target can no longer reach its buffer. */
    public void withdrawAborted(RequestSlot slot) {
        if (standingRegistrations) {
            retired.onAborted(slot);
        }
        withdraw(slot);
    }

    /** Stops waiting for the slot's response, and revokes its grant. */
    private void withdraw(RequestSlot slot) {
        slot.stopAwaitingResponse();
        if (slot.granted()) {
            slot.onRevoked();
            slot.onPosted(sendQueue.next());
            sendQueue.batch().revoke(slot.lastWrId(), requireNonNull(slot.grant()));
        }
        answered.add(slot);
    }

    public void post() {
        resources.postReceives();
        sendQueue.post();
    }

    public void handle(Completions completions, Callbacks callbacks) throws RdmaException, SrpProtocolException {
        while (completions.next()) {
            completions.throwIfFailed();
            if (completions.opcode() == Opcode.RECEIVE) {
                int index = (int) completions.id();
                receive(responses.get(index), (int) completions.length(), callbacks);
                resources.receiveInto(index);
            } else {
                sendQueue.completeUpTo(completions.id());
            }
        }
        bulk.onPollHandled();
        releaseAnswered(callbacks);
    }

    public boolean isInBulkTransfer() {
        return bulk.isBulk();
    }

    private void receive(MemorySegment iu, int length, Callbacks callbacks) throws RdmaException, SrpProtocolException {
        SrpProtocolException.checkLength("A unit", length, Iu.HEADER_BYTES);
        switch (Iu.opcode(iu)) {
            case Iu.RESPONSE -> {
                ResponseIu.check(iu, length);
                credits += ResponseIu.credits(iu);
                takeResponse(iu, callbacks);
            }
            case Iu.CREDIT_REQUEST -> acknowledge(iu, Iu.CREDIT_RESPONSE);
            case Iu.EVENT_REQUEST -> acknowledge(iu, Iu.EVENT_RESPONSE);
            case Iu.TARGET_LOGOUT ->
                throw Failure.of(Cause.DISCONNECTED, "The target at " + formatAddress(address) + " logged us out")
                        .toException();
            default ->
                throw new SrpProtocolException(
                        "It sent opcode 0x%02x, which an initiator does not take.".formatted(Iu.opcode(iu)));
        }
    }

    private void takeResponse(MemorySegment iu, Callbacks callbacks) {
        long tag = Iu.tag(iu);
        int index = (int) (tag & ((1 << INDEX_BITS) - 1));
        if (index >= ChannelResources.COMMAND_SLOTS) {
            callbacks.onTaskManagementResponse(tag, ResponseIu.code(iu));
            return;
        }
        RequestSlot slot = slots.get(index);
        // Any other response is a late one for an aborted command, and only its credits count.
        if (slot.awaitsResponse() && slot.tag() == tag) {
            ScsiRequest request = requireNonNull(slot.request());
            bulk.onUnit(request.length());
            request.readResponse(iu);
            withdraw(slot);
        }
    }

    /** Answers SRP_CRED_REQ or SRP_AER_REQ. The answer uses no credit. */
    private void acknowledge(MemorySegment iu, int opcode) throws SrpProtocolException {
        credits += ResponseIu.credits(iu);
        RequestSlot control = freeControlSlot();
        if (control == null) {
            throw new SrpProtocolException("It sent requests of its own without waiting for our answers.");
        }
        Iu.begin(control.iu(), opcode, Iu.tag(iu), Iu.HEADER_BYTES);
        addSend(control, Iu.HEADER_BYTES);
    }

    private void releaseAnswered(Callbacks callbacks) {
        retired.closeUnused(sendQueue.completed());
        int kept = 0;
        for (int index = 0; index < answered.size(); index++) {
            RequestSlot slot = answered.get(index);
            if (slot.lastWrId() > sendQueue.completed() || retired.holds(slot)) {
                answered.set(kept++, slot);
            } else {
                release(slot, callbacks);
            }
        }
        while (answered.size() > kept) {
            answered.removeLast();
        }
    }

    private void release(RequestSlot slot, Callbacks callbacks) {
        ScsiRequest request = slot.takeRequest();
        free.push(slot);
        callbacks.onReleased(request);
    }

    /** Closes the queue pair, which ends the target's access. Returns the unanswered requests, oldest first. */
    public List<ScsiRequest> disconnect(Callbacks callbacks) {
        resources.queuePair().close();
        retired.closeAll();
        answered.forEach(slot -> release(slot, callbacks));
        return commandSlots().stream()
                .filter(slot -> slot.awaitsResponse())
                .sorted(Comparator.comparingLong(slot -> slot.tag()))
                .map(slot -> requireNonNull(slot.request()))
                .toList();
    }

    public ChannelResources resources() {
        return resources;
    }

    public TargetAddress address() {
        return address;
    }
}
