package dev.verbena.srp.client.channel;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.client.command.ScsiRequest;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The buffer for one request IU, with the tag and the grant of the command that uses it. The session's lock guards it.
 */
public final class RequestSlot {
    static final int IU_BYTES = 128;

    private final int index;
    private final MemorySegment iu;
    private long tag;

    private @Nullable ScsiRequest request;

    private @Nullable MemoryRegion region;
    private @Nullable Grant grant;

    private boolean granted;
    private boolean awaitsResponse;
    private long sentAt;

    /** The ID of its latest work request in the send queue. */
    private long lastWrId;

    RequestSlot(int index, MemorySegment requests) {
        this.index = index;
        iu = requests.asSlice(offset(), IU_BYTES);
    }

    long offset() {
        return (long) index * IU_BYTES;
    }

    int index() {
        return index;
    }

    MemorySegment iu() {
        return iu;
    }

    public long tag() {
        return tag;
    }

    @Nullable
    public ScsiRequest request() {
        return request;
    }

    @Nullable
    Grant grant() {
        return grant;
    }

    /** The region that holds its command's data, if it has any. */
    @Nullable
    MemoryRegion region() {
        return region;
    }

    boolean granted() {
        return granted;
    }

    public boolean awaitsResponse() {
        return awaitsResponse;
    }

    public long sentAt() {
        return sentAt;
    }

    long lastWrId() {
        return lastWrId;
    }

    void setGrant(Grant grant) {
        this.grant = grant;
    }

    void onGranted() {
        granted = true;
    }

    void onRevoked() {
        granted = false;
    }

    void onPosted(long wrId) {
        lastWrId = wrId;
    }

    void onSent(ScsiRequest request, @Nullable MemoryRegion region, long tag, long now) {
        this.tag = tag;
        this.request = request;
        this.region = region;
        awaitsResponse = true;
        sentAt = now;
    }

    void stopAwaitingResponse() {
        awaitsResponse = false;
    }

    ScsiRequest takeRequest() {
        ScsiRequest taken = requireNonNull(request);
        request = null;
        region = null;
        return taken;
    }
}
