package dev.verbena.srp.client.login;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.channel.ChannelResources;
import dev.verbena.srp.client.channel.InitiatorChannel;
import dev.verbena.srp.client.settings.InitiatorSettings;
import dev.verbena.srp.wire.CommandIu;
import dev.verbena.srp.wire.DeviceManagement;
import dev.verbena.srp.wire.LoginReject;
import dev.verbena.srp.wire.LoginRequest;
import dev.verbena.srp.wire.LoginResponse;
import dev.verbena.srp.wire.MemoryDescriptor;
import dev.verbena.srp.wire.PortId;
import dev.verbena.srp.wire.SrpProtocolException;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.ServiceAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;

/**
 * Connects, sends SRP_LOGIN_REQ, and turns an SRP_LOGIN_REJ into a failure. It tries the target's addresses in turn,
 * always with the same initiator port identifier. For one thread at a time.
 */
public final class InitiatorLogin {
    private static final int IU_BYTES = CommandIu.IMMEDIATE_OFFSET + CommandIu.IMMEDIATE_BYTES;

    private static final Duration DISCOVERY_TIMEOUT = Duration.ofSeconds(2);

    private final List<TargetAddress> addresses;
    private final InitiatorSettings settings;
    private final PortId initiatorPort;
    private int next;
    private long logins;

    public InitiatorLogin(List<TargetAddress> addresses, InitiatorSettings settings) {
        this.addresses = addresses;
        this.settings = settings;
        SecureRandom random = new SecureRandom();
        initiatorPort = settings.port().orElseGet(() -> new PortId(random.nextLong(), random.nextLong() | 1));
    }

    public int addresses() {
        return addresses.size();
    }

    public InitiatorChannel logInAtAny() throws RdmaException, InterruptedException {
        try {
            return logInAtNext();
        } catch (RdmaException first) {
            while (next != 0) {
                try {
                    return logInAtNext();
                } catch (RdmaException later) {
                    first.addSuppressed(later);
                }
            }
            throw first;
        }
    }

    /** Logs in at the next address. If that fails, the login's resources are closed. */
    public InitiatorChannel logInAtNext() throws RdmaException, InterruptedException {
        TargetAddress address = addresses.get(next);
        next = (next + 1) % addresses.size();
        ChannelResources resources = new ChannelResources(address, settings);
        boolean loggedIn = false;
        try {
            PortId target = identify(resources);
            InitiatorChannel channel =
                    new InitiatorChannel(resources, target, logIn(resources, target), settings.standingRegistrations());
            loggedIn = true;
            return channel;
        } catch (RejectedException e) {
            throw explain(e, address);
        } catch (SrpProtocolException e) {
            throw Failure.of(Cause.INCOMPATIBLE_PEER, summary(address), requireNonNull(e.getMessage()))
                    .withAdvice("Check that an SRP target listens there.")
                    .toException();
        } finally {
            if (!loggedIn) {
                resources.close();
            }
        }
    }

    /**
     * Returns the target port identifier. If none was given, and discovery finds exactly one target, that one is used.
     * Verbena's targets are ignored: they need no identifier, and only one of several at an address answers discovery.
     */
    private PortId identify(ChannelResources resources) throws InterruptedException {
        TargetAddress address = resources.address();
        PortId given = new PortId(address.idExtension(), address.iocGuid());
        Device device = resources.domain().device();
        if (!given.equals(PortId.ANY) || !device.info().has(Capability.MANAGEMENT_DATAGRAMS)) {
            return given;
        }
        try {
            List<TargetAddress> targets =
                    ControllerDiscovery.discover(device, address.socketAddress().getAddress(), DISCOVERY_TIMEOUT)
                            .stream()
                            .filter(controller -> !controller.profile().name().equals(DeviceManagement.OUR_NAME))
                            .flatMap(controller -> controller.targets().stream())
                            .toList();
            return targets.size() == 1
                    ? new PortId(
                            targets.getFirst().idExtension(), targets.getFirst().iocGuid())
                    : given;
        } catch (RdmaException e) {
            // Try the login anyway. If it fails, its error is the more useful one.
            return given;
        }
    }

    private LoginResponse logIn(ChannelResources resources, PortId target)
            throws RdmaException, InterruptedException, SrpProtocolException {
        TargetAddress address = resources.address();
        // The multi-channel action is 0, so the target closes this initiator's older channels.
        LoginRequest request = new LoginRequest(
                ++logins,
                IU_BYTES,
                LoginRequest.DIRECT_AND_INDIRECT,
                LoginRequest.WANTS_IMMEDIATE,
                CommandIu.IMMEDIATE_OFFSET,
                initiatorPort,
                target);
        if (address.serviceId().isEmpty()) {
            resources
                    .queuePair()
                    .connect(
                            address.socketAddress(),
                            request.encode(LoginRequest.Form.RDMA_CM),
                            settings.loginTimeout());
        } else if (resources.domain().device().info().has(Capability.SERVICE_IDS)) {
            resources
                    .queuePair()
                    .connect(
                            new ServiceAddress(
                                    address.socketAddress().getAddress(),
                                    address.serviceId().getAsLong()),
                            request.encode(LoginRequest.Form.ORIGINAL),
                            settings.loginTimeout());
        } else {
            throw Failure.of(
                            Cause.BAD_ADDRESS_CONFIG,
                            summary(address),
                            resources.domain().device().info() + " cannot call a service ID.")
                    .withAdvice("Use the provider roce, or give the target's address as dest=ADDRESS:PORT.")
                    .toException();
        }
        LoginResponse response = LoginResponse.decode(resources.queuePair().privateData());
        if (response.credits() < 1 || response.maxRequestBytes() < CommandIu.BYTES + MemoryDescriptor.BYTES) {
            throw new SrpProtocolException("It allows " + response.credits() + " requests of "
                    + response.maxRequestBytes() + " bytes, which is too little for a command.");
        }
        return response;
    }

    private static RdmaException explain(RejectedException rejection, TargetAddress address) {
        LoginReject reason = LoginReject.decode(rejection.privateData()).orElse(null);
        if (reason == null) {
            return address.serviceId().isEmpty()
                    ? rejection
                    : rejection
                            .failure()
                            .withAdvice(
                                    "On RoCE, Linux's target lists a service ID but does not listen on it. Give its HOST:PORT instead.")
                            .toException();
        }
        return Failure.of(Cause.CONNECTION_REJECTED, summary(address), "The target says that " + reason.meaning() + ".")
                .withAdvice(
                        reason == LoginReject.WRONG_TARGET
                                ? "Give the target's own line: id_ext=HEX,ioc_guid=HEX,dest=ADDRESS:PORT."
                                : "The target's log says more. Check its list of allowed initiators, and its limits.")
                .toException();
    }

    private static String summary(TargetAddress address) {
        return "The SRP login at " + InitiatorChannel.formatAddress(address) + " failed";
    }
}
