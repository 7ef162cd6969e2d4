package dev.verbena.acceptance.soak;

/** What an idle JVM holds. The bytes are its live heap and native memory, and the mappings are those of files. */
record Footprint(long bytes, long threads, long descriptors, long mappings) {
    /** Stands for the first round's until that has been measured. */
    static final Footprint UNLIMITED = new Footprint(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

    /** Small buffers, tables and classes that only a rare event needs may still come after the first round. */
    private static final long MEMORY_SLACK = 3 << 20;

    void checkNoGrowth(String jvm, Footprint first) throws SoakFailure {
        if (bytes - first.bytes > MEMORY_SLACK
                || threads > first.threads
                || descriptors > first.descriptors
                || mappings > first.mappings) {
            throw new SoakFailure(jvm + " has grown from " + first + " to " + this);
        }
    }

    @Override
    public String toString() {
        return "%,d KiB, %d threads, %d descriptors, %d mappings"
                .formatted(bytes >> 10, threads, descriptors, mappings);
    }
}
