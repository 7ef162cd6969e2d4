package dev.verbena.uverbs.abi;

/** The constants of {@code rdma/rdma_cma.h} that librdmacm and the kernel pass to each other unchanged. */
public final class RdmaCma {
    public static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
    public static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
    public static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
    public static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
    public static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
    public static final int RDMA_CM_EVENT_UNREACHABLE = 7;
    public static final int RDMA_CM_EVENT_REJECTED = 8;
    public static final int RDMA_CM_EVENT_ESTABLISHED = 9;
    public static final int RDMA_CM_EVENT_DISCONNECTED = 10;
    public static final int RDMA_CM_EVENT_TIMEWAIT_EXIT = 15;

    public static final int RDMA_UDP_QKEY = 0x1234567;
    public static final int IBV_EVENT_COMM_EST = 4;
    public static final int IBV_RATE_10_GBPS = 3;

    private RdmaCma() {}
}
