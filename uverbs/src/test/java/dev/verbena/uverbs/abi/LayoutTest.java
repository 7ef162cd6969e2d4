package dev.verbena.uverbs.abi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.uverbs.linux.Errno;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every size, offset and constant of this package, against what the C compiler finds in the headers. */
@Tag("extended")
class LayoutTest {
    /** The kernel does not export some of its enums. libibverbs and librdmacm pass theirs on unchanged. */
    private static final String PREAMBLE = """
            #include <errno.h>
            #include <netinet/in.h>
            #include <stddef.h>
            #include <infiniband/verbs.h>
            #include <rdma/rdma_cma.h>
            #include <rdma/ib_user_verbs.h>
            #include <rdma/rdma_user_rxe.h>
            """;

    /** librdmacm's header declares some of the kernel's names again, so the two cannot be compiled together. */
    private static final String UCMA_PREAMBLE = """
            #include <netinet/in.h>
            #include <stddef.h>
            #include <rdma/rdma_user_cm.h>
            """;

    @TempDir
    Path folder;

    @Test
    void theDeclarationsAreThoseOfTheInstalledHeaders() throws Exception {
        List<Class<?>> headers = headers();

        assertThat(headers).contains(IbUserVerbs.class, RdmaUserRxe.class);
        for (Class<?> header : headers) {
            String preamble = header.getSimpleName().equals("RdmaUserCm") ? UCMA_PREAMBLE : PREAMBLE;
            assertThat(complaints(preamble, claimsOf(header))).as("%s", header).isEmpty();
        }
    }

    @Test
    void theErrorNumbersAreThoseOfTheCLibrary() throws Exception {
        assertThat(complaints(PREAMBLE, claimsOf(Errno.class))).isEmpty();
    }

    @Test
    void aWrongNumberIsNamed() throws Exception {
        List<String> claims = List.of("sizeof(struct rxe_sge) == 16", "offsetof(struct rxe_sge, lkey) == 8");

        assertThat(complaints(PREAMBLE, claims)).contains(claims.get(1)).doesNotContain(claims.get(0));
    }

    private static List<Class<?>> headers() throws Exception {
        Path classes = Path.of(Struct.class.getResource("Struct.class").toURI()).getParent();
        List<Class<?>> headers = new ArrayList<>();
        try (Stream<Path> files = Files.list(classes)) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString().replace(".class", "");
                if (name.matches("\\w+") && !name.equals("Struct") && !name.equals("Member")) {
                    headers.add(Class.forName(Struct.class.getPackageName() + "." + name));
                }
            }
        }
        return headers;
    }

    /** Returns C expressions that must be true. */
    private static List<String> claimsOf(Class<?> type) throws ReflectiveOperationException {
        List<String> claims = new ArrayList<>();
        for (Field declaration : type.getDeclaredFields()) {
            if (declaration.isSynthetic()) {
                continue;
            }
            switch (declaration.get(null)) {
                case Integer constant -> claims.add("(int) " + declaration.getName() + " == " + constant);
                case Long constant -> claims.add(declaration.getName() + " == " + constant + "LL");
                case Struct struct -> claims.add("sizeof(struct " + struct.name() + ") == " + struct.size());
                case Member member -> {
                    String struct =
                            "struct " + ((Struct) type.getField("STRUCT").get(null)).name();
                    claims.add("offsetof(" + struct + ", " + member.name() + ") == " + member.offset());
                    claims.add("sizeof(((" + struct + " *) 0)->" + member.name() + ") == " + member.size());
                }
                default -> throw new AssertionError(declaration + " is of a kind that this test cannot check");
            }
        }
        for (Class<?> nested : type.getDeclaredClasses()) {
            claims.addAll(claimsOf(nested));
        }
        return claims;
    }

    private String complaints(String preamble, List<String> claims) throws Exception {
        assertThat(claims).isNotEmpty();
        StringBuilder text = new StringBuilder(preamble);
        claims.forEach(claim -> text.append("_Static_assert(" + claim + ", \"" + claim + "\");\n"));
        Path source = Files.writeString(folder.resolve("layout.c"), text);
        Path output = folder.resolve("output.log");
        Process compiler = new ProcessBuilder("cc", "-fsyntax-only", source.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(compiler.waitFor(1, TimeUnit.MINUTES)).isTrue();
            return compiler.exitValue() == 0 ? "" : "The compiler failed: " + Files.readString(output);
        } finally {
            compiler.destroyForcibly();
        }
    }
}
