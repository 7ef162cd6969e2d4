package dev.verbena.srp.server;

import dev.verbena.srp.scsi.sam.LogicalUnit;
import dev.verbena.srp.scsi.sam.Nexus;
import dev.verbena.srp.scsi.sam.UnitStatistics;
import dev.verbena.srp.server.channel.TargetSession;
import dev.verbena.srp.wire.PortId;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;

/** What a target was doing when {@link SrpTarget#status} was called. Immutable. */
public final class TargetStatus {
    private final List<InetSocketAddress> addresses;
    private final List<Login> logins;
    private final List<Lun> luns;

    TargetStatus(List<InetSocketAddress> addresses, List<Login> logins, List<Lun> luns) {
        this.addresses = addresses;
        this.logins = logins;
        this.luns = luns;
    }

    /** Where the target takes logins. An address whose listener has failed is not among them. */
    public List<InetSocketAddress> addresses() {
        return addresses;
    }

    /** Oldest first. */
    public List<Login> logins() {
        return logins;
    }

    /** In the order of their numbers. */
    public List<Lun> luns() {
        return luns;
    }

    /** The channels of one initiator port to one address of the target: an I_T nexus. */
    public static final class Login {
        private final InetAddress address;
        private final String initiatorPort;
        private final InetSocketAddress targetAddress;
        private final int relativeTargetPort;
        private final int channels;
        private final Instant since;
        private final List<Integer> luns;

        Login(TargetSession session) {
            Nexus nexus = session.nexus();
            address = nexus.source();
            initiatorPort = new PortId(nexus.id().extension(), nexus.id().guid()).toString();
            targetAddress = session.targetAddress();
            relativeTargetPort = nexus.id().targetPort();
            channels = session.channels().size();
            since = session.since();
            luns = nexus.inventory().stream().map(LogicalUnit::number).toList();
        }

        /** The initiator's address. */
        public InetAddress address() {
            return address;
        }

        /** The initiator port identifier: its extension and its GUID, as 16 hex digits each, with a colon between. */
        public String initiatorPort() {
            return initiatorPort;
        }

        /** The listening address by which it came. */
        public InetSocketAddress targetAddress() {
            return targetAddress;
        }

        /** The relative target port identifier of that address, by which SCSI names it. It is not the IP port. */
        public int relativeTargetPort() {
            return relativeTargetPort;
        }

        /** How many RDMA channels it has open. */
        public int channels() {
            return channels;
        }

        /** When its first channel logged in. */
        public Instant since() {
            return since;
        }

        /** The numbers of the LUNs that it sees, in ascending order. */
        public List<Integer> luns() {
            return luns;
        }
    }

    /** One LUN. Its counts are for all hosts, since it was added. */
    public static final class Lun {
        private final int number;
        private final String serial;
        private final long size;
        private final int blockSize;
        private final boolean readOnly;
        private final boolean stalled;
        private final long reads;
        private final long bytesRead;
        private final long writes;
        private final long bytesWritten;
        private final long errors;
        private final ReservationStatus reservations;

        Lun(LogicalUnit unit, boolean stalled) {
            this.stalled = stalled;
            number = unit.number();
            serial = unit.serial();
            blockSize = unit.blockSize();
            size = unit.blockCount() * blockSize;
            readOnly = unit.isReadOnly();
            UnitStatistics statistics = unit.statistics();
            reads = statistics.reads();
            bytesRead = statistics.bytesRead();
            writes = statistics.writes();
            bytesWritten = statistics.bytesWritten();
            errors = statistics.errors();
            reservations = new ReservationStatus(unit.reservations());
        }

        /** The number by which hosts address it. */
        public int number() {
            return number;
        }

        /** Its disk's {@linkplain dev.verbena.srp.block.BlockDevice#serial serial}. */
        public String serial() {
            return serial;
        }

        /** In bytes, as hosts are told. */
        public long size() {
            return size;
        }

        /** In bytes. */
        public int blockSize() {
            return blockSize;
        }

        /** Whether it refuses every write. */
        public boolean isReadOnly() {
            return readOnly;
        }

        /** Whether commands wait for its disk, and none has returned from it for half a second. */
        public boolean isStalled() {
            return stalled;
        }

        /** The READ commands that the disk has carried out. */
        public long reads() {
            return reads;
        }

        /** The data of the {@link #reads}. */
        public long bytesRead() {
            return bytesRead;
        }

        /** The WRITE commands that the disk has carried out. */
        public long writes() {
            return writes;
        }

        /** The data of the {@link #writes}. */
        public long bytesWritten() {
            return bytesWritten;
        }

        /** The commands of any kind that failed because the disk threw an exception. */
        public long errors() {
            return errors;
        }

        /** Who is registered, and who holds the reservation. */
        public ReservationStatus reservations() {
            return reservations;
        }
    }
}
