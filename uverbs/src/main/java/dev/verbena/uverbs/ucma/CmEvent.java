package dev.verbena.uverbs.ucma;

import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An event that the program has not yet read.
 *
 * @param id the ID that it counts against, which for a connection request is the listener
 * @param created the new ID of a connection request
 * @param parameters fills in a {@code rdma_ucm_conn_param} or {@code rdma_ucm_ud_param}
 */
record CmEvent(RdmaId id, @Nullable RdmaId created, int type, int status, Consumer<MemorySegment> parameters) {}
