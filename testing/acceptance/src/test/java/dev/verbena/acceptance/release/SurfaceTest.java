package dev.verbena.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.Verbena;
import dev.verbena.doctor.Doctor;
import dev.verbena.explain.Explainer;
import dev.verbena.nio.SdpSelectorProvider;
import dev.verbena.sdp.Sdp;
import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.testkit.Fabric;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.Event;
import jdk.jfr.Name;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** What users may rely on, a line each, held against the lists in {@code api/}. Lines are added there, and never taken away. */
class SurfaceTest {
    private static final List<Class<?>> ONE_OF_EACH_MODULE = List.of(
            Device.class,
            TargetAddress.class,
            Sdp.class,
            SdpSelectorProvider.class,
            Doctor.class,
            Explainer.class,
            Fabric.class);

    @Test
    void theExportedTypesAreThoseThatWerePromised() throws Exception {
        assertPromised(
                "java.txt",
                exportedTypes().stream()
                        .flatMap(SurfaceTest::signatures)
                        .map(line -> line.replaceAll("\\bjava\\.(\\p{Lower}+\\.)+|dev\\.verbena\\.", ""))
                        .toList());
    }

    @Test
    void theCommandsAndOptionsAreThoseThatWerePromised() throws Exception {
        assertPromised("commands.txt", usages(Verbena.allCommands()).toList());
    }

    @Test
    void theNamesOfCausesCountersAndEventsAreThoseThatWerePromised() throws Exception {
        try (Device device = Device.at(InetAddress.getLoopbackAddress());
                BlockDevice disk = BlockDevice.memory(512);
                SrpTarget target = new SrpTarget(List.of(disk));
                SrpInitiator initiator = SrpInitiator.connect(target.listen(device, 0))) {
            assertPromised(
                    "names.txt",
                    Stream.of(
                                    Stream.of(Cause.values()).map(cause -> "cause " + cause.id()),
                                    counters("device", device.counters()),
                                    counters("target", target.counters()),
                                    counters("initiator", initiator.counters()),
                                    eventFields("dev.verbena.verbs.support.FlightEvents"),
                                    eventFields("dev.verbena.nio.report.FlightEvents"))
                            .flatMap(names -> names)
                            .toList());
        }
    }

    private static Stream<String> counters(String owner, Map<String, Long> counters) {
        return counters.keySet().stream().map(name -> owner + " counter " + name);
    }

    private static Stream<String> eventFields(String holder) throws ClassNotFoundException {
        return Stream.of(Class.forName(holder).getDeclaredClasses())
                .filter(Event.class::isAssignableFrom)
                .flatMap(event -> Stream.of(event.getDeclaredFields())
                        .filter(field -> !field.isSynthetic() && !Modifier.isStatic(field.getModifiers()))
                        .map(field -> "event " + event.getAnnotation(Name.class).value() + " " + field.getName()));
    }

    @Test
    void noSignatureNamesATypeThatIsNotExported() throws Exception {
        List<Class<?>> exported = exportedTypes();
        Pattern ours = Pattern.compile("dev\\.verbena(\\.\\p{Lower}+)+\\.\\p{Upper}[\\w$]*");

        assertThat(exported.stream()
                        .flatMap(SurfaceTest::signatures)
                        .flatMap(line -> ours.matcher(line).results().map(match -> match.group()))
                        .distinct())
                .isNotEmpty()
                .isSubsetOf(exported.stream().map(Class::getName).toList());
    }

    private static void assertPromised(String list, List<String> actual) throws IOException {
        Path found =
                Files.write(Path.of("target", list), actual.stream().sorted().toList());
        List<String> promised = Files.readAllLines(Path.of("api", list));

        assertThat(promised.stream().filter(line -> !actual.contains(line)))
                .as("what was promised and is gone")
                .isEmpty();
        assertThat(actual.stream().filter(line -> !promised.contains(line)))
                .as("what is new. To promise it for good, copy testing/acceptance/%s to testing/acceptance/api/", found)
                .isEmpty();
    }

    private static List<Class<?>> exportedTypes() throws Exception {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> member : ONE_OF_EACH_MODULE) {
            Path location = Path.of(
                    member.getProtectionDomain().getCodeSource().getLocation().toURI());
            ModuleReference module =
                    ModuleFinder.of(location).findAll().iterator().next();
            try (ModuleReader reader = module.open();
                    Stream<String> files = reader.list()) {
                for (String file :
                        files.filter(name -> name.matches("dev/.*\\.class")).toList()) {
                    Class<?> type =
                            Class.forName(file.replace(".class", "").replace('/', '.'), false, member.getClassLoader());
                    if (isExported(type, module) && isVisible(type)) {
                        types.add(type);
                    }
                }
            }
        }
        return types;
    }

    private static boolean isExported(Class<?> type, ModuleReference module) {
        return module.descriptor().exports().stream()
                .anyMatch(export -> !export.isQualified() && export.source().equals(type.getPackageName()));
    }

    private static boolean isVisible(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    private static Stream<String> signatures(Class<?> type) {
        Stream<String> supertypes = Stream.concat(
                        Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .map(Type::getTypeName)
                .filter(name -> !name.equals("java.lang.Object"))
                .map(name -> "is " + name);
        Stream<String> members = Stream.of(
                        type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .<Member>flatMap(Stream::of)
                .filter(member -> !member.isSynthetic())
                .filter(member -> (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
                .map(SurfaceTest::describe)
                .map(text -> text.replace(type.getName() + ".", ""));
        return Stream.of(Stream.of(type.toGenericString().replace(" " + type.getName(), "")), supertypes, members)
                .flatMap(lines -> lines)
                .map(line -> type.getName() + ": " + line.replaceAll("\\b(public|synchronized) ", ""));
    }

    private static String describe(Member member) {
        return member instanceof Field field ? field.toGenericString() : ((Executable) member).toGenericString();
    }

    private static Stream<String> usages(CommandLine command) {
        String name = command.getCommandSpec().qualifiedName();
        Stream<String> own = command.getCommandSpec().args().stream()
                .filter(argument -> !argument.hidden() && !argument.inherited())
                .flatMap(argument -> argument instanceof CommandLine.Model.OptionSpec option
                        ? Stream.of(option.names())
                        : Stream.of(argument.paramLabel()))
                .map(argument -> name + " " + argument);
        return Stream.concat(own, command.getSubcommands().values().stream().flatMap(SurfaceTest::usages));
    }
}
