package dev.verbena.cli.args;

import dev.verbena.srp.TargetAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** An SRP target as it is typed: an {@link Address}, or the line that Linux takes in {@code add_target}. */
public sealed interface TargetName {
    /** SRP has no well-known port, so this default is our own choice. */
    int DEFAULT_PORT = 5555;

    TargetAddress resolve() throws RdmaException;

    /** Parses a target without resolving its host name. */
    static TargetName parse(String text) {
        if (text.contains("=")) {
            return new Line(TargetAddress.parse(text));
        }
        Address address = Address.parse(text.strip());
        if (address.portOr(DEFAULT_PORT) == 0) {
            throw new IllegalArgumentException("'" + text + "' has port 0, where nothing can listen");
        }
        return new Plain(address);
    }

    /** Returns text that {@link #parse} reads. Identifiers of 0 mean that there are none, so they are left out. */
    static String format(TargetAddress address) {
        boolean plain = address.idExtension() == 0
                && address.iocGuid() == 0
                && address.serviceId().isEmpty();
        return plain ? Addresses.format(address.socketAddress()) : address.toString();
    }

    record Plain(Address address) implements TargetName {
        @Override
        public TargetAddress resolve() throws RdmaException {
            return TargetAddress.of(address.resolve(DEFAULT_PORT));
        }
    }

    record Line(TargetAddress address) implements TargetName {
        @Override
        public TargetAddress resolve() {
            return address;
        }
    }

    final class Converter implements ITypeConverter<TargetName> {
        @Override
        public TargetName convert(String text) {
            try {
                return parse(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }
}
