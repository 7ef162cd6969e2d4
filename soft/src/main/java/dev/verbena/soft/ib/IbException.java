package dev.verbena.soft.ib;

import java.io.Serial;

/** A verb was refused, with the errno that Linux gives. The message is a sentence that says why. */
public final class IbException extends Exception {
    public static final int ENOMEM = 12;
    public static final int EFAULT = 14;
    public static final int EBUSY = 16;
    public static final int EINVAL = 22;
    public static final int EOPNOTSUPP = 95;
    public static final int ENETUNREACH = 101;

    @Serial
    private static final long serialVersionUID = 1;

    private final int errno;

    public IbException(int errno, String reason) {
        super(reason, null, false, false);
        this.errno = errno;
    }

    static IbException invalid(String reason) {
        return new IbException(EINVAL, reason);
    }

    static void checkRange(String name, int value, int least, int most) throws IbException {
        if (value < least || value > most) {
            throw invalid(name + " is " + Integer.toUnsignedString(value) + ", and must be from " + least + " to "
                    + most + ".");
        }
    }

    static void checkUnused(String what, int users, String byWhat) throws IbException {
        if (users > 0) {
            throw new IbException(EBUSY, "The " + what + " is still used by " + byWhat + ".");
        }
    }

    public int errno() {
        return errno;
    }
}
