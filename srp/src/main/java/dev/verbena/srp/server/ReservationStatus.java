package dev.verbena.srp.server;

import dev.verbena.srp.scsi.NexusId;
import dev.verbena.srp.scsi.reservation.PersistentState;
import dev.verbena.srp.scsi.reservation.ReservationType;
import dev.verbena.srp.scsi.reservation.Reservations;
import dev.verbena.srp.wire.PortId;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A LUN's reservation and registrations, as part of a {@link TargetStatus}. Immutable. */
public final class ReservationStatus {
    private final @Nullable String type;
    private final List<Registrant> registrants;
    private final boolean aptpl;

    ReservationStatus(Reservations reservations) {
        NexusId reservedBy = reservations.reservedBy();
        PersistentState state = reservations.persistent();
        ReservationType held = state.type();
        aptpl = state.aptpl();
        if (reservedBy != null) {
            type = "spc2-reserve";
            registrants = List.of(new Registrant(reservedBy, 0, true));
        } else {
            type = held == null ? null : held.name().toLowerCase(Locale.ROOT).replace('_', '-');
            registrants = state.keys().entrySet().stream()
                    .map(entry -> new Registrant(entry.getKey(), entry.getValue(), state.isHolder(entry.getKey())))
                    .toList();
        }
    }

    /**
     * The reservation's type, if there is one. A persistent one is {@code write-exclusive} or {@code exclusive-access},
     * alone or followed by {@code -registrants-only} or {@code -all-registrants}. That of RESERVE (6) or (10) is {@code
     * spc2-reserve}.
     */
    public Optional<String> type() {
        return Optional.ofNullable(type);
    }

    /** In the order of their registration. Under {@code spc2-reserve} there is only the holder, with the key 0. */
    public List<Registrant> registrants() {
        return registrants;
    }

    /** Whether they survive a restart, which they do if the last host to register asked for that with APTPL. */
    public boolean survivesRestart() {
        return aptpl;
    }

    /** An I_T nexus that is registered. It need not be logged in. */
    public static final class Registrant {
        private final NexusId nexus;
        private final long key;
        private final boolean holder;

        Registrant(NexusId nexus, long key, boolean holder) {
            this.nexus = nexus;
            this.key = key;
            this.holder = holder;
        }

        /** Its reservation key. */
        public long key() {
            return key;
        }

        /** As {@link TargetStatus.Login#initiatorPort}. */
        public String initiatorPort() {
            return new PortId(nexus.extension(), nexus.guid()).toString();
        }

        /** The initiator's address, if that is part of its name. It is where the GUID is 0, as on every siw device. */
        public Optional<InetAddress> address() {
            return Optional.ofNullable(nexus.address());
        }

        /** As {@link TargetStatus.Login#relativeTargetPort}. */
        public int relativeTargetPort() {
            return nexus.targetPort();
        }

        /** Whether it holds the reservation. */
        public boolean isHolder() {
            return holder;
        }
    }
}
