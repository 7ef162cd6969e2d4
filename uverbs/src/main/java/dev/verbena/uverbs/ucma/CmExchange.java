package dev.verbena.uverbs.ucma;

import dev.verbena.soft.roce.cm.CmId;
import dev.verbena.soft.roce.cm.CmParameters;
import dev.verbena.soft.roce.cm.CmRequest;
import dev.verbena.soft.roce.cm.IncomingSidrReq;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import org.jspecify.annotations.Nullable;

/** An ID's dealings with its peer, once a request has been sent or received. */
sealed interface CmExchange permits Connection, SidrExchange {
    static CmExchange of(RdmaId id, CmRequest request) {
        return switch (request) {
            case CmId connection -> new Connection(id, connection);
            case IncomingSidrReq sidr -> new SidrExchange(id, sidr);
        };
    }

    /** The peer's device. */
    AddressVector peer();

    /** Accepts a request, or with no parameters confirms a reply. */
    void accept(@Nullable CmParameters own) throws ErrnoException;

    void reject(int reason, byte[] privateData) throws ErrnoException;

    void disconnect();

    void close();

    static void checkLength(byte[] privateData, int most) throws ErrnoException {
        if (privateData.length > most) {
            throw new ErrnoException(
                    Errno.EINVAL, "The private data is " + (privateData.length - most) + " bytes too long");
        }
    }
}
