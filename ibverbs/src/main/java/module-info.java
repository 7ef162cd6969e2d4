import org.jspecify.annotations.NullMarked;

/**
 * Real adapters, through the host's libibverbs and librdmacm. It has no API of its own: {@code dev.verbena.verbs} finds
 * it. Run with {@code --enable-native-access=dev.verbena.ibverbs}.
 */
@NullMarked
module dev.verbena.ibverbs {
    requires static org.jspecify;
    requires dev.verbena.verbs;

    provides dev.verbena.verbs.spi.Provider with
            dev.verbena.ibverbs.IbverbsProvider;
}
