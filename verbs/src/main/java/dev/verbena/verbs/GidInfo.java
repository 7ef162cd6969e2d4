package dev.verbena.verbs;

import dev.verbena.verbs.spi.PortDescription;
import java.util.Optional;

/** One entry in a port's table of global identifiers. C name: {@code ibv_query_gid_ex}. */
public final class GidInfo {
    private final PortDescription.Gid facts;

    GidInfo(PortDescription.Gid facts) {
        this.facts = facts;
    }

    /** Its place in the table, which C programs ask for as the GID index. */
    public int index() {
        return facts.index();
    }

    /** Eight groups of four hex digits, with colons between them. */
    public String value() {
        return facts.value();
    }

    /** {@code InfiniBand}, {@code RoCE v1}, {@code RoCE v2} or {@code iWARP}. */
    public Optional<String> type() {
        return facts.type();
    }

    /** The network interface that it stands for. On InfiniBand there is none. */
    public Optional<String> interfaceName() {
        return facts.interfaceName();
    }

    @Override
    public String toString() {
        return "GID " + index() + " (" + value() + ")";
    }
}
