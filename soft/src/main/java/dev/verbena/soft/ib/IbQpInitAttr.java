package dev.verbena.soft.ib;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * {@code struct ib_qp_init_attr}, with the program's rings. It has either a shared receive queue or a receive ring.
 *
 * @param eventHandler takes the queue pair's asynchronous events
 * @param stateHandler is told of each new state, before the completions and events that come with it
 */
public record IbQpInitAttr(
        IbQpType qpType,
        IbCq sendCq,
        IbCq recvCq,
        @Nullable IbSrq srq,
        IbQpCap cap,
        boolean sqSigAll,
        IbSendRing sendRing,
        @Nullable IbRecvRing recvRing,
        Consumer<IbEvent> eventHandler,
        Consumer<IbQpState> stateHandler) {}
