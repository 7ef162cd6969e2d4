package dev.verbena.ibverbs;

/** What we use of rdma/rdma_cma.h on 64-bit Linux. A test compares every number with the installed headers. */
final class Cm {
    static final int RDMA_PS_TCP = 262;
    static final int RDMA_OPTION_ID = 0;
    static final int RDMA_OPTION_ID_REUSEADDR = 1;
    static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
    static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
    static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
    static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
    static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
    static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
    static final int RDMA_CM_EVENT_CONNECT_ERROR = 6;
    static final int RDMA_CM_EVENT_UNREACHABLE = 7;
    static final int RDMA_CM_EVENT_REJECTED = 8;
    static final int RDMA_CM_EVENT_ESTABLISHED = 9;
    static final int RDMA_CM_EVENT_DISCONNECTED = 10;
    static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;

    private Cm() {}

    static final class Id {
        static final Struct STRUCT = new Struct("rdma_cm_id", 416);
        static final Field VERBS = new Field("verbs", 0, 8);
        static final Field CONTEXT = new Field("context", 16, 8);
        static final Field SRC_ADDR = new Field("route.addr.src_addr", 32, 16);
        static final Field DST_ADDR = new Field("route.addr.dst_addr", 160, 16);
        static final Field SGID = new Field("route.addr.addr.ibaddr.sgid", 288, 16);
        static final Field PORT_NUM = new Field("port_num", 348, 1);

        private Id() {}
    }

    static final class ConnParam {
        static final Struct STRUCT = new Struct("rdma_conn_param", 24);
        static final Field PRIVATE_DATA = new Field("private_data", 0, 8);
        static final Field PRIVATE_DATA_LEN = new Field("private_data_len", 8, 1);
        static final Field RESPONDER_RESOURCES = new Field("responder_resources", 9, 1);
        static final Field INITIATOR_DEPTH = new Field("initiator_depth", 10, 1);
        static final Field FLOW_CONTROL = new Field("flow_control", 11, 1);
        static final Field RETRY_COUNT = new Field("retry_count", 12, 1);
        static final Field RNR_RETRY_COUNT = new Field("rnr_retry_count", 13, 1);
        static final Field SRQ = new Field("srq", 14, 1);
        static final Field QP_NUM = new Field("qp_num", 16, 4);

        private ConnParam() {}
    }

    static final class Event {
        static final Struct STRUCT = new Struct("rdma_cm_event", 80);
        static final Field ID = new Field("id", 0, 8);
        static final Field EVENT = new Field("event", 16, 4);
        static final Field STATUS = new Field("status", 20, 4);
        static final Field CONN = new Field("param.conn", 24, 24);

        private Event() {}
    }

    static final class Channel {
        static final Struct STRUCT = new Struct("rdma_event_channel", 4);
        static final Field FD = new Field("fd", 0, 4);

        private Channel() {}
    }
}
