package dev.verbena.srp.server;

import dev.verbena.srp.scsi.Nexus;
import dev.verbena.srp.scsi.Task;
import dev.verbena.srp.wire.BadIu;
import dev.verbena.srp.wire.CommandIu;
import dev.verbena.srp.wire.Descriptor;
import dev.verbena.srp.wire.RemoteBuffer;
import dev.verbena.srp.wire.ResponseIu;
import dev.verbena.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A slot of a channel: one receive, and the command or task management request that arrives in it. Its memory is the
 * response, the request, and over the request's tail the data of a small command. Guarded by the channel's lock, but
 * for its task and data while a worker has it.
 */
final class Command {
    enum Stage {
        /** Its receive is posted. */
        FREE,
        /** It waits for an ORDERED command, or is one. */
        HELD,
        WANTS_BUFFER,
        FETCHING_TABLE,
        FETCHING_DATA,
        RUNNING,
        /** Task management that waits for its victims. */
        MANAGING,
        /** It was aborted, and waits for the RDMA that was already posted. */
        ABORTING,
        REPLYING,
        /** Its response is posted. */
        REPLIED,
        /** The initiator is done with it, but a disk may not be. */
        ENDED
    }

    /** As Linux's target. */
    static final int MAX_IU_BYTES = 8276;

    // Placed so that immediate data from Linux lands on a cache line's start.
    static final int DATA_OFFSET = 384;
    static final int IU_OFFSET = DATA_OFFSET - CommandIu.IMMEDIATE_OFFSET;
    static final int DATA_BYTES = 8256;
    static final int SLOT_BYTES = DATA_OFFSET + DATA_BYTES;

    final Channel channel;
    final int index;
    final MemoryRegion slots;
    final long slotOffset;
    final MemorySegment response;
    final MemorySegment iu;
    final Task task = new Task();
    final Transfer transfer = new Transfer();
    private final RemoteBuffer out = new RemoteBuffer();
    private final RemoteBuffer in = new RemoteBuffer();
    private final MemorySegment ownData;

    Stage stage = Stage.FREE;
    long tag;
    long lun;
    boolean isManagement;
    boolean ordered;
    boolean withWorker;
    int responseBytes;

    /** The number of its latest request in the send queue. */
    long lastRequest;

    /** Whether an aborted command gets no response. */
    boolean silenced;

    /** Made when someone waits for the initiator to have seen the last of the command. */
    @Nullable
    CompletableFuture<Void> gone;

    /** Where it has pages, if its slot is too small. */
    @Nullable
    Bank bank;

    int firstPage;
    // As the task had them at its beginning.
    private int dataOutBytes;
    private int bufferBytes;

    private MemoryRegion region;
    private long dataOffset;
    private MemorySegment data;

    Command(Channel channel, int index, MemoryRegion slots) {
        this.channel = channel;
        this.index = index;
        this.slots = slots;
        slotOffset = (long) index * SLOT_BYTES;
        response = slots.memory().asSlice(slotOffset, ResponseIu.MAX_BYTES);
        iu = slots.memory().asSlice(slotOffset + IU_OFFSET, MAX_IU_BYTES);
        ownData = slots.memory().asSlice(slotOffset + DATA_OFFSET, DATA_BYTES);
        region = slots;
        data = ownData;
    }

    void read(int length, int immediateOffset) throws BadIu {
        CommandIu.read(iu, length, immediateOffset, task.cdb(), out, in);
        ordered = CommandIu.isOrdered(iu);
    }

    void begin(Nexus nexus) {
        task.begin(nexus, lun, offer(out), offer(in));
        dataOutBytes = task.dataOutBytes();
        bufferBytes = task.bufferBytes();
    }

    private static int offer(RemoteBuffer buffer) {
        return (int) Math.min(buffer.length(), Integer.MAX_VALUE);
    }

    /** No command that we support moves data both ways. */
    private RemoteBuffer remote() {
        return dataOutBytes > 0 ? out : in;
    }

    boolean mayChangeDisk() {
        return dataOutBytes > 0 || in.length() == 0;
    }

    boolean fitsSlot() {
        return bufferBytes <= DATA_BYTES && in.end() <= CommandIu.IMMEDIATE_OFFSET && !hasRemoteTable();
    }

    /** The table, if it has to be fetched, goes behind the data. */
    int bankBytes() {
        return bufferBytes + (hasRemoteTable() ? tableBytes() : 0);
    }

    boolean hasRemoteTable() {
        return remote().tableIsRemote();
    }

    private int tableBytes() {
        return remote().descriptors() * Descriptor.BYTES;
    }

    void useSlot() {
        use(slots, slotOffset + DATA_OFFSET, ownData);
    }

    void use(MemoryRegion region, long offset, MemorySegment data) {
        this.region = region;
        this.dataOffset = offset;
        this.data = data;
        if (out.isImmediate() && (bank != null || out.start() != CommandIu.IMMEDIATE_OFFSET)) {
            MemorySegment.copy(iu, out.start(), data, 0, dataOutBytes);
        }
    }

    boolean needsDataOut() {
        return dataOutBytes > 0 && !out.isImmediate();
    }

    void aimAtTable() {
        transfer.aim(iu, remote().start(), 1, region, dataOffset + bufferBytes, tableBytes());
    }

    void checkTable() throws BadIu {
        remote().checkTable(data, bufferBytes);
    }

    void aimAtDataOut() {
        aimAtData(dataOutBytes);
    }

    private void aimAtData(int bytes) {
        RemoteBuffer buffer = remote();
        if (buffer.tableIsRemote()) {
            transfer.aim(data, bufferBytes, buffer.descriptors(), region, dataOffset, bytes);
        } else {
            transfer.aim(iu, buffer.start(), buffer.descriptors(), region, dataOffset, bytes);
        }
    }

    void run() {
        task.run(data);
    }

    /** Runs it only if the disk needs no waiting this time. */
    boolean tryRun() {
        return task.tryRun(data);
    }

    void writeResponse() {
        responseBytes = ResponseIu.write(
                response, tag, task.status(), out.length() - task.dataOutWanted(), in.length() - task.dataInWanted());
        if (task.senseLength() > 0) {
            responseBytes = ResponseIu.addSense(response, task.sense(), task.senseLength());
        }
        aimAtData(task.dataInBytes());
    }

    /** The response for a command that did not run. */
    void writeStatus(int status) {
        responseBytes = ResponseIu.write(response, tag, status, out.length(), in.length());
        transfer.stop();
    }

    void writeCode(int code) {
        responseBytes = ResponseIu.writeCode(response, tag, code);
        transfer.stop();
    }
}
