import org.jspecify.annotations.NullMarked;

/** The kernel's part for native RDMA programs: uverbs, ucma and sysfs, on the software RoCE device. */
@NullMarked
@SuppressWarnings("module") // The module that it exports to is built after it.
module dev.verbena.uverbs {
    requires static org.jspecify;
    requires dev.verbena.verbs;
    requires dev.verbena.soft;
    requires dev.verbena.testkit;
    requires tools.jackson.core;

    exports dev.verbena.uverbs to
            dev.verbena.cli;
    exports dev.verbena.uverbs.process to
            dev.verbena.cli;
}
