package dev.verbena.acceptance.release;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arrows of docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(packages("verbs soft ibverbs srp sdp nio doctor explain testkit uverbs cli", ""));

    @ParameterizedTest(name = "{0} uses only {1}")
    @CsvSource(delimiter = '>', textBlock = """
            verbs       > verbs
            soft        > verbs
            ibverbs     > verbs
            srp         > verbs
            sdp         > verbs
            nio         > verbs sdp
            doctor      > verbs
            explain     > verbs doctor
            testkit     > verbs soft
            uverbs      > verbs soft testkit
            cli         > verbs srp sdp nio doctor explain uverbs
            soft.loop   > verbs
            soft.net    > verbs soft.loop
            soft.memory > verbs soft.loop
            soft.engine > verbs soft.loop soft.memory
            soft.io     > verbs soft.loop soft.net
            soft.capture > verbs soft.loop soft.net
            soft.iwarp  > verbs soft.loop soft.net soft.memory soft.engine soft.capture
            soft.roce   > verbs soft.loop soft.net soft.memory soft.engine soft.capture
            soft.ib     > verbs soft.loop soft.net soft.memory soft.engine soft.capture soft.roce soft.io
            nio.rules   > verbs
            nio.report  > verbs
            nio.agent.launch > nio.agent.launch
            uverbs.linux > soft.ib
            uverbs.ipc  > verbs uverbs.linux
            uverbs.process > uverbs.linux
            uverbs.sysfs > uverbs.sysfs
            verbs.sync  > verbs.sync
            srp.block   > srp.block
            srp.scsi    > srp.block
            srp.wire    > verbs
            """)
    void aPartUsesOnlyWhatIsBelowIt(String part, String below) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(part, ".."))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.verbena..")
                        .and(resideInAnyPackage(packages(part + " " + below, ".."))
                                .negate()))
                .check(PRODUCT);
    }

    @ParameterizedTest(name = "{0} do not use {1}")
    @CsvSource(delimiter = '>', textBlock = """
            srp sdp nio doctor explain cli > verbs.spi
            doctor.check doctor.compare doctor.settings > doctor.read verbs.host.read
            doctor.read         > doctor.check verbs.host.check
            srp.client          > srp.server
            srp.server          > srp.client
            """)
    void aPartStaysAwayFrom(String parts, String forbidden) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(parts, ".."))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(forbidden, ".."))
                .check(PRODUCT);
    }

    /**
     * An exported package cannot be split, so it is in a cycle with the packages that both implement it and use its
     * types. Each such group counts as one package here.
     */
    private static final Map<String, String> FORCED_BY_THE_API = Map.of(
            "dev.verbena.verbs.spi", "dev.verbena.verbs",
            "dev.verbena.verbs.support", "dev.verbena.verbs",
            "dev.verbena.verbs.progress", "dev.verbena.verbs",
            "dev.verbena.verbs.connection", "dev.verbena.verbs",
            "dev.verbena.explain.analysis", "dev.verbena.explain");

    @Test
    void packagesHaveNoCycleButThoseThatTheExportedApiForces() {
        SliceAssignment byPackage = new SliceAssignment() {
            @Override
            public SliceIdentifier getIdentifierOf(JavaClass type) {
                String name = type.getPackageName();
                return name.startsWith("dev.verbena.")
                        ? SliceIdentifier.of(FORCED_BY_THE_API.getOrDefault(name, name))
                        : SliceIdentifier.ignore();
            }

            @Override
            public String getDescription() {
                return "packages";
            }
        };

        slices().assignedFrom(byPackage).should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void everyPackageSaysWhatBelongsThere() {
        assertThat(PRODUCT.stream().map(JavaClass::getPackageName).distinct())
                .isNotEmpty()
                .allSatisfy(name -> assertThat(Path.of(
                                "../..",
                                name.split("\\.", -1)[2],
                                "src/main/java",
                                name.replace('.', '/'),
                                "package-info.java"))
                        .content()
                        .contains("/**"));
    }

    @Test
    void onlyProvidersAndTheTestKitUseTheSharedQueues() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages("verbs.queue soft ibverbs testkit", ".."))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.verbena.verbs.queue")
                .check(PRODUCT);
    }

    @Test
    void whatLivesInOtherPeoplesJvmsNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAnyPackage(packages("verbs soft ibverbs srp sdp nio", ".."))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.verbena..", "java..", "javax..", "jdk..", "org.jspecify..")
                .check(PRODUCT);
    }

    @Test
    void protocolLogicHasNoSocketThreadOrClock() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("soft.net soft.memory soft.engine soft.iwarp soft.roce", ".."))
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java.nio.channels.*(Channel|Selector)|java.net.*Socket|java.lang.Thread.Builder.*")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Thread.class, "start")
                .check(PRODUCT);
    }

    private static String[] packages(String names, String suffix) {
        return Stream.of(names.split(" +"))
                .map(name -> "dev.verbena." + name + suffix)
                .toArray(String[]::new);
    }
}
