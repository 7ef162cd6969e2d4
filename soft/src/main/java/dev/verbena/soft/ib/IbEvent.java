package dev.verbena.soft.ib;

/** {@code enum ib_event_type}: the asynchronous events that the device raises. */
public enum IbEvent {
    CQ_ERR(0),
    QP_FATAL(1),
    QP_REQ_ERR(2),
    QP_ACCESS_ERR(3),
    COMM_EST(4),
    SQ_DRAINED(5),
    PORT_ACTIVE(9),
    PORT_ERR(10),
    SRQ_LIMIT_REACHED(15),
    QP_LAST_WQE_REACHED(16);

    private final int code;

    IbEvent(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }
}
