package dev.verbena.ibverbs.ffi;

/**
 * The constants and structs that we use from rdma/rdma_cma.h, on 64-bit Linux.
 * LayoutTest compares every number with the installed headers.
 */
public final class RdmaCma {
    public static final int RDMA_PS_TCP = 262;
    public static final int RDMA_OPTION_ID = 0;
    public static final int RDMA_OPTION_ID_TOS = 0;
    public static final int RDMA_OPTION_ID_REUSEADDR = 1;
    public static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
    public static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
    public static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
    public static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
    public static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
    public static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
    public static final int RDMA_CM_EVENT_CONNECT_ERROR = 6;
    public static final int RDMA_CM_EVENT_UNREACHABLE = 7;
    public static final int RDMA_CM_EVENT_REJECTED = 8;
    public static final int RDMA_CM_EVENT_ESTABLISHED = 9;
    public static final int RDMA_CM_EVENT_DISCONNECTED = 10;
    public static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;
    public static final int RDMA_CM_EVENT_ADDR_CHANGE = 14;

    private RdmaCma() {}

    public static final class Id {
        public static final CStruct STRUCT = new CStruct("rdma_cm_id", 416);
        public static final StructMember VERBS = new StructMember("verbs", 0, 8);
        public static final StructMember CONTEXT = new StructMember("context", 16, 8);
        public static final StructMember SRC_ADDR = new StructMember("route.addr.src_addr", 32, 16);
        public static final StructMember DST_ADDR = new StructMember("route.addr.dst_addr", 160, 16);
        public static final StructMember SGID = new StructMember("route.addr.addr.ibaddr.sgid", 288, 16);
        public static final StructMember PKEY = new StructMember("route.addr.addr.ibaddr.pkey", 320, 2);
        public static final StructMember PORT_NUM = new StructMember("port_num", 348, 1);

        private Id() {}
    }

    public static final class ConnParam {
        public static final CStruct STRUCT = new CStruct("rdma_conn_param", 24);
        public static final StructMember PRIVATE_DATA = new StructMember("private_data", 0, 8);
        public static final StructMember PRIVATE_DATA_LEN = new StructMember("private_data_len", 8, 1);
        public static final StructMember RESPONDER_RESOURCES = new StructMember("responder_resources", 9, 1);
        public static final StructMember INITIATOR_DEPTH = new StructMember("initiator_depth", 10, 1);
        public static final StructMember FLOW_CONTROL = new StructMember("flow_control", 11, 1);
        public static final StructMember RETRY_COUNT = new StructMember("retry_count", 12, 1);
        public static final StructMember RNR_RETRY_COUNT = new StructMember("rnr_retry_count", 13, 1);
        public static final StructMember SRQ = new StructMember("srq", 14, 1);
        public static final StructMember QP_NUM = new StructMember("qp_num", 16, 4);

        private ConnParam() {}
    }

    public static final class Event {
        public static final CStruct STRUCT = new CStruct("rdma_cm_event", 80);
        public static final StructMember ID = new StructMember("id", 0, 8);
        public static final StructMember EVENT = new StructMember("event", 16, 4);
        public static final StructMember STATUS = new StructMember("status", 20, 4);
        public static final StructMember CONN = new StructMember("param.conn", 24, 24);

        private Event() {}
    }

    public static final class Channel {
        public static final CStruct STRUCT = new CStruct("rdma_event_channel", 4);
        public static final StructMember FD = new StructMember("fd", 0, 4);

        private Channel() {}
    }
}
