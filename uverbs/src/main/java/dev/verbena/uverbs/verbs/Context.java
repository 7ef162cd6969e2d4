package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbAh;
import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbMr;
import dev.verbena.soft.ib.IbMw;
import dev.verbena.soft.ib.IbPd;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.event.AsyncEvents;
import dev.verbena.uverbs.verbs.ring.RingFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a program has made through one open file, as Linux's {@code ib_ucontext}. */
final class Context {
    final IbDevice device;
    final RingFile rings;
    final AsyncEvents events;
    final @Nullable CommandReporter reporter;
    final HandleTable<IbPd> pds;
    final HandleTable<IbMr> mrs;
    final HandleTable<IbMw> mws;
    final HandleTable<IbAh> ahs;
    final HandleTable<UserCq> cqs;
    final HandleTable<UserSrq> srqs;
    final HandleTable<UserQp> qps;

    Context(IbDevice device, Limits limits, RingFile rings, @Nullable CommandReporter reporter) throws ErrnoException {
        this.reporter = reporter;
        this.device = device;
        this.rings = rings;
        events = new AsyncEvents(device);
        pds = new HandleTable<>(limits.pds, IbPd::dealloc);
        mrs = new HandleTable<>(limits.mrs, IbMr::dereg);
        mws = new HandleTable<>(limits.mws, IbMw::dealloc);
        ahs = new HandleTable<>(limits.ahs, IbAh::destroy);
        cqs = new HandleTable<>(limits.cqs, UserCq::destroy);
        srqs = new HandleTable<>(limits.srqs, UserSrq::destroy);
        qps = new HandleTable<>(limits.qps, UserQp::destroy);
    }

    /** A work request names an address handle by a number. Given 0, the provider would resolve a MAC address itself. */
    static int ahNumber(int handle) {
        return handle + 1;
    }

    @Nullable
    IbAh findAh(int number) {
        return ahs.find(number - 1);
    }

    /** Destroys each object before those that it uses. */
    void close() {
        try (events) {
            List.of(qps, mws, ahs, srqs, cqs, mrs, pds).forEach(HandleTable::destroyAll);
        }
    }
}
