package dev.verbena.verbs;

import dev.verbena.verbs.spi.PortDescription;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;

/**
 * One port of an adapter, as it was when {@link Device#providers} was called. A value that the host does not report is
 * empty, and all text is printable ASCII. C name: {@code ibv_query_port}.
 */
public final class PortInfo {
    /** C name: {@code ibv_port_state}. */
    public enum State {
        /** There is no link. */
        DOWN,
        /** There is a link, but no subnet manager has configured the port. */
        INIT,
        /** The subnet manager has configured the port, and has yet to activate it. */
        ARMED,
        /** It carries traffic. */
        ACTIVE,
        /** It was active, and is recovering from a link error. */
        ACTIVE_DEFER,
        UNKNOWN
    }

    private final PortDescription facts;

    PortInfo(PortDescription facts) {
        this.facts = facts;
    }

    /** Counts from 1. */
    public int number() {
        return facts.number();
    }

    public State state() {
        return facts.state();
    }

    /** In the kernel's words, such as {@code LinkUp}, {@code Polling} or {@code Disabled}. */
    public Optional<String> physicalState() {
        return facts.physicalState();
    }

    /** {@code InfiniBand} or {@code Ethernet}. */
    public Optional<String> linkLayer() {
        return facts.linkLayer();
    }

    /** In the kernel's words, such as {@code 100 Gb/sec (4X EDR)}. */
    public Optional<String> rate() {
        return facts.rate();
    }

    /** The active MTU in bytes. Only a {@linkplain DeviceInfo#isUsable usable} device reports it. */
    public OptionalInt mtu() {
        return facts.mtu();
    }

    /** The entries of the GID table that are in use, by index. */
    public List<GidInfo> gids() {
        return facts.gids().stream().map(GidInfo::new).toList();
    }

    /** The error counters that are not zero, by the kernel's names. They count for every process on the host. */
    public SortedMap<String, Long> errors() {
        return Collections.unmodifiableSortedMap(facts.errors());
    }

    @Override
    public String toString() {
        return "port " + number() + " (" + state() + ")";
    }
}
