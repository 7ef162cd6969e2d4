import org.jspecify.annotations.NullMarked;

/** Finds what is wrong with a host for RDMA. Start at {@link dev.verbena.doctor.Doctor}. */
@NullMarked
@SuppressWarnings("module") // The module that it exports to is built after it.
module dev.verbena.doctor {
    requires static org.jspecify;
    requires transitive dev.verbena.verbs;
    requires tools.jackson.databind;

    exports dev.verbena.doctor;
    exports dev.verbena.doctor.evidence to
            dev.verbena.explain;

    opens dev.verbena.doctor.facts to
            tools.jackson.databind;
}
