package dev.verbena.soft.ib;

/** {@code enum ib_qp_state}. No queue pair enters SQE: as on rxe, a failed send takes every type to ERR. */
public enum IbQpState {
    RESET(0),
    INIT(1),
    RTR(2),
    RTS(3),
    SQD(4),
    SQE(5),
    ERR(6);

    private final int code;

    IbQpState(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    public static IbQpState of(int code) throws IbException {
        IbException.checkRange("The queue pair state", code, RESET.code, ERR.code);
        return values()[code];
    }
}
