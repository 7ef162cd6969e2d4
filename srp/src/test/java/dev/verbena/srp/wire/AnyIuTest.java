package dev.verbena.srp.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Whatever bytes come, a parser refuses them or stays inside them. */
class AnyIuTest {
    /** Mostly zeros and small numbers, so that some units get past the first checks. */
    @Provide
    Arbitrary<byte[]> units() {
        Arbitrary<Byte> likely =
                Arbitraries.of(0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 16, 32, 48).map(Integer::byteValue);
        return Arbitraries.frequencyOf(
                        net.jqwik.api.Tuple.of(20, likely), net.jqwik.api.Tuple.of(1, Arbitraries.bytes()))
                .array(byte[].class)
                .ofMaxSize(160)
                .withSizeDistribution(net.jqwik.api.RandomDistribution.uniform());
    }

    @Property(seed = "1", tries = 5000)
    void aCommandsBuffersLieWithinIt(@ForAll("units") byte[] unit) {
        DataBufferDescriptor out = new DataBufferDescriptor();
        DataBufferDescriptor in = new DataBufferDescriptor();
        try {
            CommandIu.read(MemorySegment.ofArray(unit), unit.length, 68, new byte[32], out, in);
        } catch (SrpProtocolException e) {
            assertThat(e).hasMessageEndingWith(".");
            return;
        }
        assertThat(in.end()).isBetween(out.end(), unit.length);
        assertThat(out.isImmediate() ? out.start() + out.length() : 0).isLessThanOrEqualTo(unit.length);
    }

    @Property(seed = "1", tries = 5000)
    void aResponseThatPassesItsCheckCanBeRead(@ForAll("units") byte[] unit) {
        MemorySegment iu = MemorySegment.ofArray(unit);
        try {
            ResponseIu.check(iu, unit.length);
        } catch (SrpProtocolException e) {
            assertThat(e).hasMessageContaining("needs");
            return;
        }
        assertThat(ResponseIu.sense(iu)).hasSizeLessThanOrEqualTo(unit.length - ResponseIu.BYTES);
        assertThat(ResponseIu.code(iu)).isBetween(0, 255);
    }

    @Property(seed = "1", tries = 200)
    void aLoginReadsBackInEitherForm(
            @ForAll long tag, @ForAll char offset, @ForAll long id, @ForAll LoginRequest.Form form)
            throws SrpProtocolException {
        var login = new LoginRequest(tag, 8260, 6, 0x81, offset, new PortId(id, ~id), new PortId(~tag, -id));

        assertThat(LoginRequest.decode(login.encode(form), form)).isEqualTo(login);
    }
}
