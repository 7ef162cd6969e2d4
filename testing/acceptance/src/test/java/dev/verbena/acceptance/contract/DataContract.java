package dev.verbena.acceptance.contract;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The base of tests that run with CRCs and without, since large payloads take a different path then. */
@ParameterizedClass(name = "crc {0}")
@MethodSource("crcSettings")
abstract class DataContract extends Contract {
    /** Long enough for several frames on any transport, and odd so that the last one is padded. */
    static final int LARGE = 300_001;

    @Parameter
    boolean crc;

    static Stream<Boolean> crcSettings() {
        return Stream.of(Fabric.property("crc", "true,false").split(",")).map(Boolean::valueOf);
    }

    /** Every amount of padding, and both sides of the usual sizes of packets and frames. */
    static List<Integer> lengths() {
        return List.of(0, 1, 2, 3, 4, 64, 1023, 1024, 1025, 4096, 4097, 32_768, 64_750, 65_536, LARGE, 1 << 20);
    }

    @BeforeEach
    void chooseCrc() {
        fabric.configure(options -> options.withCrc(crc));
    }
}
