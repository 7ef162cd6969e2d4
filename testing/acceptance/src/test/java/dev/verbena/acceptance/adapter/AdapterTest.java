package dev.verbena.acceptance.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.host.RdmaDevice;
import dev.verbena.verbs.host.read.DeviceReader;
import dev.verbena.verbs.host.read.HostFile;
import dev.verbena.verbs.host.read.HostView;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdapterTest {
    @ParameterizedTest
    @CsvSource({
        "rxe0,   1: CA,   eth0,          , true",
        "siw0,   4: RNIC,     ,          , true",
        "rxe0,   1: CA,       , mlx5_core, false",
        "siw0,   4: RNIC,     , ice      , false",
        "siw0,   1: CA,   eth0,          , false",
        "mlx5_0, 1: CA,       , mlx5_core, false"
    })
    void theKernelsFaultsAreExcusedOnlyOnItsSoftwareDriversWhateverADeviceIsCalled(
            String name, String nodeType, String parent, String driver, boolean excused, @TempDir Path root)
            throws Exception {
        Path folder = Files.createDirectories(root.resolve("sys/class/infiniband/" + name));
        Files.writeString(folder.resolve("node_type"), nodeType);
        if (parent != null) {
            Files.writeString(folder.resolve("parent"), parent);
        }
        if (driver != null) {
            Path link = Files.createDirectory(folder.resolve("device")).resolve("driver");
            Files.createSymbolicLink(link, Path.of("../drivers", driver));
        }
        HostFile host = HostFile.copy(root);
        RdmaDevice device = DeviceReader.devices(new HostView(host, host.resolve("proc/self"), _ -> true))
                .orElseThrow()
                .getFirst();

        Adapter adapter = new Adapter(device, InetAddress.ofLiteral("192.0.2.7"), "eth0", Optional.empty());

        assertThat(adapter.hasKernelFaults()).isEqualTo(excused);
    }
}
