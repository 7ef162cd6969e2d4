package dev.verbena.acceptance.wire;

import dev.verbena.verbs.Capability;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One check, in two halves that two processes run in step. Either half may be the one that calls.
 *
 * @param needs what the requester's device must be able to do
 */
record WireCase(String name, Half requester, Half responder, Set<Capability> needs) {
    interface Half {
        void run(Side side) throws Exception;
    }

    WireCase(String name, Half requester, Half responder) {
        this(name, requester, responder, Set.of());
    }

    static List<WireCase> all() {
        return Stream.of(
                        TransferCases.all(),
                        OrderCases.all(),
                        GrantCases.all(),
                        InfinibandCases.all(),
                        ConnectionCases.all(),
                        AccessCases.all(),
                        ReceiveFaultCases.all())
                .flatMap(cases -> cases)
                .toList();
    }

    WireCase needing(Capability capability) {
        return new WireCase(name, requester, responder, Set.of(capability));
    }
}
