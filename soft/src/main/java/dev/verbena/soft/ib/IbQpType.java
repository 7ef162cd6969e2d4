package dev.verbena.soft.ib;

/** The transports of {@code enum ib_qp_type} that the device has. */
public enum IbQpType {
    RC,
    UC,
    UD;

    public static IbQpType of(int code) throws IbException {
        return switch (code) {
            case 2 -> RC;
            case 3 -> UC;
            case 4 -> UD;
            default -> throw new IbException(IbException.EOPNOTSUPP, "The device has only RC, UC and UD queue pairs.");
        };
    }
}
