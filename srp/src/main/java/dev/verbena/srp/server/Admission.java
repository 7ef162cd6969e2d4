package dev.verbena.srp.server;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.wire.BadIu;
import dev.verbena.srp.wire.CommandIu;
import dev.verbena.srp.wire.Descriptor;
import dev.verbena.srp.wire.LoginReject;
import dev.verbena.srp.wire.LoginRequest;
import dev.verbena.srp.wire.PortId;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.net.InetAddress;
import java.util.concurrent.atomic.AtomicInteger;

/** Judges login requests, and gives each good one a thread that opens and serves its channel. */
final class Admission {
    private static final int MIN_IU_BYTES = CommandIu.BYTES + Descriptor.BYTES;

    private final PortId port;
    private final TargetOptions options;
    private final Sessions sessions;
    private final Units units;
    private final Reporter reporter;
    private final AtomicInteger opened = new AtomicInteger();

    Admission(PortId port, TargetOptions options, Sessions sessions, Units units, Reporter reporter) {
        this.port = port;
        this.options = options;
        this.sessions = sessions;
        this.units = units;
        this.reporter = reporter;
    }

    void consider(Device device, ConnectionRequest request, LoginRequest.Form form) {
        long tag = 0;
        try {
            LoginRequest login = LoginRequest.decode(request.privateData(), form);
            tag = login.tag();
            check(login, request.remoteAddress().getAddress());
            sessions.reserve(login, request.remoteAddress());
            startChannel(device, request, login);
        } catch (BadIu e) {
            refuse(request, tag, new Refusal(LoginReject.UNSPECIFIED, requireNonNull(e.getMessage())));
        } catch (Refusal refusal) {
            refuse(request, tag, refusal);
        } catch (RdmaException e) {
            refuse(request, tag, LoginReject.NO_RESOURCES, e.failure());
        } catch (RuntimeException | Error e) {
            refuse(request, tag, LoginReject.UNSPECIFIED, UnexpectedErrors.toFailure("Checking it failed", e));
        }
    }

    /** A channel has its own thread from the start, because on RoCE accepting waits for the initiator. */
    private void startChannel(Device device, ConnectionRequest request, LoginRequest login) throws RdmaException {
        try {
            Threads.start(Threads.daemon("verbena-srp-channel", () -> serve(device, request, login)));
        } catch (RdmaException | RuntimeException | Error e) {
            sessions.release();
            throw e;
        }
    }

    private void check(LoginRequest login, InetAddress source) throws Refusal {
        if (!options.allows(source)) {
            // The reason that Linux's target gives to an initiator with no ACL.
            throw new Refusal(LoginReject.CHANNEL_LIMIT, "Its address is not allowed.");
        }
        if (!login.target().equals(port) && !login.target().equals(PortId.ANY)) {
            throw new Refusal(
                    LoginReject.WRONG_TARGET, "It asked for target " + login.target() + ", but this is " + port + ".");
        }
        if (login.maxIuBytes() < MIN_IU_BYTES || login.maxIuBytes() > Command.MAX_IU_BYTES) {
            throw new Refusal(
                    LoginReject.IU_LENGTH,
                    "It asked for requests of " + login.maxIuBytes() + " bytes, but they must be from " + MIN_IU_BYTES
                            + " to " + Command.MAX_IU_BYTES + ".");
        }
        if ((login.formats() & ~LoginRequest.DIRECT_AND_INDIRECT) != 0) {
            throw new Refusal(LoginReject.BUFFER_FORMAT, "It needs buffer formats 0x%x.".formatted(login.formats()));
        }
        if (login.channelAction() > LoginRequest.KEEP_OTHER_CHANNELS) {
            throw new Refusal(LoginReject.MULTI_CHANNEL, "Its multi-channel action is a reserved one.");
        }
    }

    private void serve(Device device, ConnectionRequest request, LoginRequest login) {
        int group = Math.floorMod(opened.getAndIncrement(), device.progressGroups());
        try (ProtectionDomain domain = device.createDomain();
                CompletionQueue queue = device.createCompletionQueue(Channel.COMPLETIONS, group)) {
            new Channel(domain, queue, request.remoteAddress(), login, sessions, units, reporter).serve(request);
        } catch (Refusal refusal) {
            refuse(request, login.tag(), refusal);
        } catch (RdmaException e) {
            refuse(request, login.tag(), LoginReject.NO_RESOURCES, e.failure());
        } catch (RuntimeException | Error e) {
            refuse(
                    request,
                    login.tag(),
                    LoginReject.NO_RESOURCES,
                    UnexpectedErrors.toFailure("Opening its channel failed", e));
        } finally {
            request.close();
            sessions.release();
        }
    }

    private void refuse(ConnectionRequest request, long tag, LoginReject reason, Failure failure) {
        refuse(request, tag, new Refusal(reason, failure.toString()));
    }

    private void refuse(ConnectionRequest request, long tag, Refusal refusal) {
        reporter.tell(
                TargetEvent.Kind.REFUSED,
                request.remoteAddress(),
                "was refused with reason 0x%08x. %s".formatted(refusal.reason.code(), refusal.getMessage()));
        request.reject(refusal.reason.encode(tag));
    }
}
