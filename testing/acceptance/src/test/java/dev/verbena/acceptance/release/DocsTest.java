package dev.verbena.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the docs restate of the code. */
class DocsTest {
    private static final Path DOCS = Path.of("../..", "docs");
    private static final Pattern LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

    @Test
    void theTableOfCausesIsGeneratedFromTheCatalogue() throws Exception {
        String page = Files.readString(DOCS.resolve("failures.md"));
        String rows = Arrays.stream(Cause.values())
                .map(cause -> "| `" + cause.id() + "` | " + cause.meaning() + " | " + cause.advice() + " |\n")
                .collect(Collectors.joining());
        String generated = page.substring(0, page.indexOf("\n| `", page.indexOf("## Causes")) + 1) + rows;
        Files.writeString(Path.of("target/failures.md"), generated);

        assertThat(page)
                .as("copy testing/acceptance/target/failures.md to docs/")
                .isEqualTo(generated);
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws Exception {
        List<Path> pages = new ArrayList<>(List.of(Path.of("../../README.md"), Path.of("../../testing/lab/README.md")));
        try (var docs = Files.list(DOCS)) {
            docs.forEach(pages::add);
        }
        for (Path page : pages) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("%s in %s", link.group(), page).exists();
                if (link.group(2) != null) {
                    assertThat(anchors(target))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line ->
                        line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').toLowerCase(Locale.ROOT))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "README.md, main, FirstRead, 29",
        "docs/testkit.md, test, EchoTest, 19",
        "docs/testkit.md, test, FaultyEchoTest, 39"
    })
    void anExampleIsShortAndIsShownAsItIsCompiled(String page, String tree, String name, int mostLines)
            throws Exception {
        String source =
                Files.readString(Path.of("../../examples/src", tree, "java/dev/verbena/examples", name + ".java"));

        assertThat(source.lines()).hasSizeLessThanOrEqualTo(mostLines);
        assertThat(Files.readString(Path.of("../..", page))).contains("```java\n" + source + "```");
    }

    @Test
    void everyCounterIsExplained() throws Exception {
        try (Device device = Device.at(InetAddress.getLoopbackAddress())) {
            assertThat(Files.readString(DOCS.resolve("monitoring.md")))
                    .contains(device.counters().keySet().stream()
                            .map(name -> "`" + name + "`")
                            .toList());
        }
    }
}
