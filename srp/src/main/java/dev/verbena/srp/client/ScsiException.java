package dev.verbena.srp.client;

import dev.verbena.srp.client.command.ScsiStatusException;
import dev.verbena.srp.scsi.Sense;
import java.io.IOException;
import java.io.Serial;

/** The target answered a command with a status other than GOOD. */
public final class ScsiException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    private final int status;
    private final byte[] senseData;

    ScsiException(ScsiStatusException failed) {
        super(failed.getMessage());
        status = failed.status();
        senseData = failed.senseData();
    }

    public int status() {
        return status;
    }

    /** The sense data as received, in fixed or descriptor format. Empty if there was none. */
    public byte[] senseData() {
        return senseData.clone();
    }

    public int senseKey() {
        return Sense.parse(senseData).key();
    }

    /** The additional sense code in the high byte, and its qualifier in the low. */
    public int senseCode() {
        Sense sense = Sense.parse(senseData);
        return sense.asc() << 8 | sense.ascq();
    }
}
