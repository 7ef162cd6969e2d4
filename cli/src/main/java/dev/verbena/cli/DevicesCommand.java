package dev.verbena.cli;

import dev.verbena.cli.devices.DeviceJson;
import dev.verbena.cli.devices.DeviceListing;
import dev.verbena.cli.output.Json;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.ProviderInfo;
import dev.verbena.verbs.RdmaException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "devices", description = "Lists the providers, devices and ports, what each can do, and what is wrong.")
final class DevicesCommand extends Subcommand {
    @Override
    public Integer call() throws RdmaException {
        Optional<String> wanted = options().namedProvider();
        List<ProviderInfo> providers = Device.providers().stream()
                .filter(provider -> wanted.map(provider.name()::equals).orElse(true))
                .toList();
        if (providers.isEmpty()) {
            throw Failure.of(
                            Cause.NO_DEVICE,
                            wanted.map(name -> "The provider \"" + name + "\" is not installed")
                                    .orElse("No provider is installed"))
                    .toException();
        }
        if (options().json()) {
            Json.print(out(), DeviceJson.of(providers));
        } else {
            DeviceListing.print(out(), providers);
        }
        return ExitCode.OK;
    }
}
