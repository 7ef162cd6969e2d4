import org.jspecify.annotations.NullMarked;

/** RDMA in software, over ordinary sockets. It has no API of its own: {@code dev.verbena.verbs} finds it. */
@NullMarked
@SuppressWarnings("module") // The modules that it exports to are built after it.
module dev.verbena.soft {
    requires static org.jspecify;
    requires dev.verbena.verbs;
    requires jdk.net;

    exports dev.verbena.soft.engine to
            dev.verbena.testkit;
    exports dev.verbena.soft.ib to
            dev.verbena.uverbs;
    exports dev.verbena.soft.loop to
            dev.verbena.testkit,
            dev.verbena.uverbs;
    exports dev.verbena.soft.net to
            dev.verbena.testkit;
    exports dev.verbena.soft.memory to
            dev.verbena.testkit;
    exports dev.verbena.soft.roce.port to
            dev.verbena.testkit,
            dev.verbena.uverbs;
    exports dev.verbena.soft.roce.cm to
            dev.verbena.uverbs;
    exports dev.verbena.soft.roce.wire to
            dev.verbena.uverbs;
    exports dev.verbena.soft.iwarp to
            dev.verbena.testkit;
    exports dev.verbena.soft.roce to
            dev.verbena.testkit;

    provides dev.verbena.verbs.spi.Provider with
            dev.verbena.soft.IwarpProvider,
            dev.verbena.soft.RoceProvider,
            dev.verbena.soft.ShmProvider;
}
