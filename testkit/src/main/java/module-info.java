import org.jspecify.annotations.NullMarked;

/** RDMA in memory, with faults on demand. Start at {@link dev.verbena.testkit.RdmaTest} or {@link dev.verbena.testkit.Fabric}. */
@NullMarked
@SuppressWarnings("module") // The module that it exports to is built after it.
module dev.verbena.testkit {
    requires static org.jspecify;
    requires static org.junit.jupiter.api;
    requires dev.verbena.soft;
    requires transitive dev.verbena.verbs;

    exports dev.verbena.testkit;
    exports dev.verbena.testkit.check to
            dev.verbena.uverbs;
    exports dev.verbena.testkit.inject to
            dev.verbena.uverbs;
    exports dev.verbena.testkit.network to
            dev.verbena.uverbs;

    opens dev.verbena.testkit to
            org.junit.platform.commons;

    provides dev.verbena.verbs.spi.Provider with
            dev.verbena.testkit.network.NetworkProvider;
}
