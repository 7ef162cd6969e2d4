package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Status;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every size, offset and constant that the ibverbs provider declares, against what gcc finds in the headers. */
@Tag("interop")
class LayoutTest {
    private static final String PACKAGE = "dev.verbena.ibverbs.ffi.";
    private static final String PREAMBLE = """
            #define _GNU_SOURCE
            #include <errno.h>
            #include <fcntl.h>
            #include <infiniband/verbs.h>
            #include <netinet/in.h>
            #include <poll.h>
            #include <rdma/rdma_cma.h>
            #include <stddef.h>
            #include <stdio.h>
            #include <sys/eventfd.h>
            #include <sys/mman.h>
            #include <sys/socket.h>

            #define SHOW(expression) printf("%lld\\n", (long long) (expression));
            """;

    @TempDir
    Path folder;

    /** That a C expression has a value. */
    private record Claim(String expression, long value) {}

    @ParameterizedTest
    @ValueSource(strings = {"Verbs", "RdmaCma", "Libc"})
    void theDeclarationsAreThoseOfTheInstalledHeaders(String className) throws Exception {
        assertThat(differences(claimsOf(Class.forName(PACKAGE + className)))).isEmpty();
    }

    @Test
    void theStatusesAreThoseOfIbvWcStatus() throws Exception {
        List<Claim> claims = Arrays.stream(Status.values())
                .map(status -> new Claim("IBV_WC_" + status.name(), status.code()))
                .toList();

        assertThat(differences(claims)).isEmpty();
    }

    @Test
    void aWrongNumberIsNamed() throws Exception {
        List<Claim> claims =
                List.of(new Claim("sizeof(struct ibv_sge)", 16), new Claim("offsetof(struct ibv_sge, lkey)", 8));

        assertThat(differences(claims)).containsExactly("offsetof(struct ibv_sge, lkey) is 12 in C, but 8 in Java");
    }

    private static List<Claim> claimsOf(Class<?> type) throws ReflectiveOperationException {
        List<Claim> claims = new ArrayList<>();
        for (Field declaration : type.getDeclaredFields()) {
            if (!declaration.isSynthetic()) {
                claims.addAll(claimsOf(declaration));
            }
        }
        for (Class<?> nested : type.getDeclaredClasses()) {
            claims.addAll(claimsOf(nested));
        }
        return claims;
    }

    private static List<Claim> claimsOf(Field declaration) throws ReflectiveOperationException {
        Object value = valueOf(declaration);
        if (value instanceof Number constant) {
            return List.of(new Claim(declaration.getName(), constant.longValue()));
        }
        if (value.getClass().getName().equals(PACKAGE + "CStruct")) {
            return List.of(new Claim("sizeof(struct " + part(value, "name") + ")", number(value, "size")));
        }
        // So that no new kind of declaration goes unchecked.
        assertThat(value.getClass().getName()).as("the type of %s", declaration).isEqualTo(PACKAGE + "StructMember");
        Object owner = valueOf(declaration.getDeclaringClass().getDeclaredField("STRUCT"));
        String struct = "struct " + part(owner, "name");
        Object member = part(value, "name");
        return List.of(
                new Claim("offsetof(" + struct + ", " + member + ")", number(value, "offset")),
                new Claim("sizeof(((" + struct + " *) 0)->" + member + ")", number(value, "size")));
    }

    private static Object valueOf(Field declaration) throws IllegalAccessException {
        declaration.setAccessible(true);
        return declaration.get(null);
    }

    private static Object part(Object record, String name) throws ReflectiveOperationException {
        Method accessor = record.getClass().getDeclaredMethod(name);
        accessor.setAccessible(true);
        return accessor.invoke(record);
    }

    private static long number(Object record, String name) throws ReflectiveOperationException {
        return ((Number) part(record, name)).longValue();
    }

    private List<String> differences(List<Claim> claims) throws Exception {
        String body = claims.stream()
                .map(claim -> "    SHOW(" + claim.expression + ")\n")
                .collect(Collectors.joining());
        Path source = Files.writeString(folder.resolve("layout.c"), PREAMBLE + "int main(void) {\n" + body + "}\n");
        String program = folder.resolve("layout").toString();
        run("gcc", "-Wall", "-Werror", "-o", program, source.toString());
        List<Long> values = run(program).lines().map(Long::valueOf).toList();

        assertThat(values).isNotEmpty().hasSameSizeAs(claims);
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < claims.size(); i++) {
            Claim claim = claims.get(i);
            if (values.get(i) != claim.value) {
                differences.add(claim.expression + " is " + values.get(i) + " in C, but " + claim.value + " in Java");
            }
        }
        return differences;
    }

    private String run(String... words) throws Exception {
        return new Command(words[0], List.of(words), folder.resolve("output.log"), Lab.DEADLINE).awaitSuccess();
    }
}
