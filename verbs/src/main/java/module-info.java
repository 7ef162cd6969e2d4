import org.jspecify.annotations.NullMarked;

/** The RDMA API. Add a provider, such as {@code dev.verbena.soft}, and start at {@link dev.verbena.verbs.Device}. */
@NullMarked
@SuppressWarnings("module") // The modules that it exports to are built after it.
module dev.verbena.verbs {
    requires static org.jspecify;
    requires jdk.jfr;

    exports dev.verbena.verbs;
    exports dev.verbena.verbs.spi to
            dev.verbena.soft,
            dev.verbena.ibverbs,
            dev.verbena.testkit;
    exports dev.verbena.verbs.queue to
            dev.verbena.soft,
            dev.verbena.ibverbs,
            dev.verbena.testkit;
    exports dev.verbena.verbs.sync to
            dev.verbena.soft,
            dev.verbena.ibverbs,
            dev.verbena.srp,
            dev.verbena.sdp,
            dev.verbena.nio,
            dev.verbena.testkit;
    exports dev.verbena.verbs.progress to
            dev.verbena.srp,
            dev.verbena.sdp,
            dev.verbena.nio,
            dev.verbena.cli;
    exports dev.verbena.verbs.support to
            dev.verbena.soft,
            dev.verbena.ibverbs,
            dev.verbena.srp,
            dev.verbena.sdp,
            dev.verbena.nio,
            dev.verbena.doctor,
            dev.verbena.explain,
            dev.verbena.testkit,
            dev.verbena.uverbs,
            dev.verbena.cli;
    // The module doctor has Jackson write and read these records.
    exports dev.verbena.verbs.host to
            dev.verbena.soft,
            dev.verbena.ibverbs,
            dev.verbena.doctor,
            tools.jackson.databind;
    exports dev.verbena.verbs.host.read to
            dev.verbena.soft,
            dev.verbena.ibverbs,
            dev.verbena.doctor;
    exports dev.verbena.verbs.host.check to
            dev.verbena.ibverbs,
            dev.verbena.doctor;

    uses dev.verbena.verbs.spi.Provider;
}
