package dev.verbena.uverbs.abi;

/** The commands of {@code rdma/rdma_user_cm.h}, their responses, and the structs that those contain. */
public final class RdmaUserCm {
    public static final int RDMA_USER_CM_CMD_CREATE_ID = 0;
    public static final int RDMA_USER_CM_CMD_DESTROY_ID = 1;
    public static final int RDMA_USER_CM_CMD_BIND_IP = 2;
    public static final int RDMA_USER_CM_CMD_RESOLVE_IP = 3;
    public static final int RDMA_USER_CM_CMD_RESOLVE_ROUTE = 4;
    public static final int RDMA_USER_CM_CMD_QUERY_ROUTE = 5;
    public static final int RDMA_USER_CM_CMD_CONNECT = 6;
    public static final int RDMA_USER_CM_CMD_LISTEN = 7;
    public static final int RDMA_USER_CM_CMD_ACCEPT = 8;
    public static final int RDMA_USER_CM_CMD_REJECT = 9;
    public static final int RDMA_USER_CM_CMD_DISCONNECT = 10;
    public static final int RDMA_USER_CM_CMD_INIT_QP_ATTR = 11;
    public static final int RDMA_USER_CM_CMD_GET_EVENT = 12;
    public static final int RDMA_USER_CM_CMD_GET_OPTION = 13;
    public static final int RDMA_USER_CM_CMD_SET_OPTION = 14;
    public static final int RDMA_USER_CM_CMD_NOTIFY = 15;
    public static final int RDMA_USER_CM_CMD_JOIN_IP_MCAST = 16;
    public static final int RDMA_USER_CM_CMD_LEAVE_MCAST = 17;
    public static final int RDMA_USER_CM_CMD_MIGRATE_ID = 18;
    public static final int RDMA_USER_CM_CMD_QUERY = 19;
    public static final int RDMA_USER_CM_CMD_BIND = 20;
    public static final int RDMA_USER_CM_CMD_RESOLVE_ADDR = 21;
    public static final int RDMA_USER_CM_CMD_JOIN_MCAST = 22;

    public static final int RDMA_PS_IPOIB = 0x0002;
    public static final int RDMA_PS_TCP = 0x0106;
    public static final int RDMA_PS_UDP = 0x0111;
    public static final int RDMA_PS_IB = 0x013f;

    public static final int RDMA_OPTION_ID = 0;
    public static final int RDMA_OPTION_ID_TOS = 0;
    public static final int RDMA_OPTION_ID_REUSEADDR = 1;
    public static final int RDMA_OPTION_ID_AFONLY = 2;
    public static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;

    public static final int AF_UNSPEC = 0;
    public static final int AF_INET = 2;
    public static final int AF_INET6 = 10;

    public interface CmdHdr {
        Struct STRUCT = new Struct("rdma_ucm_cmd_hdr", 8);
        Member CMD = new Member("cmd", 0, 4);
        Member IN = new Member("in", 4, 2);
        Member OUT = new Member("out", 6, 2);
    }

    public interface CreateId {
        Struct STRUCT = new Struct("rdma_ucm_create_id", 24);
        Member UID = new Member("uid", 0, 8);
        Member RESPONSE = new Member("response", 8, 8);
        Member PS = new Member("ps", 16, 2);
        Member QP_TYPE = new Member("qp_type", 18, 1);
    }

    public interface CreateIdResp {
        Struct STRUCT = new Struct("rdma_ucm_create_id_resp", 4);
        Member ID = new Member("id", 0, 4);
    }

    public interface DestroyId {
        Struct STRUCT = new Struct("rdma_ucm_destroy_id", 16);
        Member RESPONSE = new Member("response", 0, 8);
        Member ID = new Member("id", 8, 4);
    }

    public interface DestroyIdResp {
        Struct STRUCT = new Struct("rdma_ucm_destroy_id_resp", 4);
        Member EVENTS_REPORTED = new Member("events_reported", 0, 4);
    }

    public interface BindIp {
        Struct STRUCT = new Struct("rdma_ucm_bind_ip", 40);
        Member ADDR = new Member("addr", 8, 28);
        Member ID = new Member("id", 36, 4);
    }

    public interface ResolveIp {
        Struct STRUCT = new Struct("rdma_ucm_resolve_ip", 64);
        Member SRC_ADDR = new Member("src_addr", 0, 28);
        Member DST_ADDR = new Member("dst_addr", 28, 28);
        Member ID = new Member("id", 56, 4);
    }

    public interface ResolveRoute {
        Struct STRUCT = new Struct("rdma_ucm_resolve_route", 8);
        Member ID = new Member("id", 0, 4);
    }

    public interface Query {
        Struct STRUCT = new Struct("rdma_ucm_query", 16);
        Member RESPONSE = new Member("response", 0, 8);
        Member ID = new Member("id", 8, 4);
    }

    public interface QueryRouteResp {
        Struct STRUCT = new Struct("rdma_ucm_query_route_resp", 208);
        Member NODE_GUID = new Member("node_guid", 0, 8);
        Member IB_ROUTE = new Member("ib_route", 8, 128);
        Member SRC_ADDR = new Member("src_addr", 136, 28);
        Member DST_ADDR = new Member("dst_addr", 164, 28);
        Member NUM_PATHS = new Member("num_paths", 192, 4);
        Member PORT_NUM = new Member("port_num", 196, 1);
        Member IBDEV_INDEX = new Member("ibdev_index", 200, 4);
    }

    public interface ConnParam {
        Struct STRUCT = new Struct("rdma_ucm_conn_param", 272);
        Member QP_NUM = new Member("qp_num", 0, 4);
        Member PRIVATE_DATA = new Member("private_data", 8, 256);
        Member PRIVATE_DATA_LEN = new Member("private_data_len", 264, 1);
        Member SRQ = new Member("srq", 265, 1);
        Member RESPONDER_RESOURCES = new Member("responder_resources", 266, 1);
        Member INITIATOR_DEPTH = new Member("initiator_depth", 267, 1);
        Member FLOW_CONTROL = new Member("flow_control", 268, 1);
        Member RETRY_COUNT = new Member("retry_count", 269, 1);
        Member RNR_RETRY_COUNT = new Member("rnr_retry_count", 270, 1);
        Member VALID = new Member("valid", 271, 1);
    }

    public interface UdParam {
        Struct STRUCT = new Struct("rdma_ucm_ud_param", 304);
        Member QP_NUM = new Member("qp_num", 0, 4);
        Member QKEY = new Member("qkey", 4, 4);
        Member AH_ATTR = new Member("ah_attr", 8, 32);
        Member PRIVATE_DATA = new Member("private_data", 40, 256);
        Member PRIVATE_DATA_LEN = new Member("private_data_len", 296, 1);
    }

    public interface Connect {
        Struct STRUCT = new Struct("rdma_ucm_connect", 288);
        Member CONN_PARAM = new Member("conn_param", 0, 272);
        Member ID = new Member("id", 272, 4);
        Member ECE = new Member("ece", 280, 8);
    }

    public interface Listen {
        Struct STRUCT = new Struct("rdma_ucm_listen", 8);
        Member ID = new Member("id", 0, 4);
        Member BACKLOG = new Member("backlog", 4, 4);
    }

    public interface Accept {
        Struct STRUCT = new Struct("rdma_ucm_accept", 296);
        Member UID = new Member("uid", 0, 8);
        Member CONN_PARAM = new Member("conn_param", 8, 272);
        Member ID = new Member("id", 280, 4);
        Member ECE = new Member("ece", 288, 8);
    }

    public interface Reject {
        Struct STRUCT = new Struct("rdma_ucm_reject", 264);
        Member ID = new Member("id", 0, 4);
        Member PRIVATE_DATA_LEN = new Member("private_data_len", 4, 1);
        Member REASON = new Member("reason", 5, 1);
        Member PRIVATE_DATA = new Member("private_data", 8, 256);
    }

    public interface Disconnect {
        Struct STRUCT = new Struct("rdma_ucm_disconnect", 4);
        Member ID = new Member("id", 0, 4);
    }

    public interface InitQpAttr {
        Struct STRUCT = new Struct("rdma_ucm_init_qp_attr", 16);
        Member RESPONSE = new Member("response", 0, 8);
        Member ID = new Member("id", 8, 4);
        Member QP_STATE = new Member("qp_state", 12, 4);
    }

    public interface Notify {
        Struct STRUCT = new Struct("rdma_ucm_notify", 8);
        Member ID = new Member("id", 0, 4);
        Member EVENT = new Member("event", 4, 4);
    }

    public interface GetEvent {
        Struct STRUCT = new Struct("rdma_ucm_get_event", 8);
        Member RESPONSE = new Member("response", 0, 8);
    }

    public interface EventResp {
        Struct STRUCT = new Struct("rdma_ucm_event_resp", 336);
        Member UID = new Member("uid", 0, 8);
        Member ID = new Member("id", 8, 4);
        Member EVENT = new Member("event", 12, 4);
        Member STATUS = new Member("status", 16, 4);
        Member PARAM = new Member("param", 20, 304);
        Member RESERVED = new Member("reserved", 324, 4);
    }

    public interface SetOption {
        Struct STRUCT = new Struct("rdma_ucm_set_option", 24);
        Member OPTVAL = new Member("optval", 0, 8);
        Member ID = new Member("id", 8, 4);
        Member LEVEL = new Member("level", 12, 4);
        Member OPTNAME = new Member("optname", 16, 4);
        Member OPTLEN = new Member("optlen", 20, 4);
    }

    public interface MigrateId {
        Struct STRUCT = new Struct("rdma_ucm_migrate_id", 16);
        Member RESPONSE = new Member("response", 0, 8);
        Member ID = new Member("id", 8, 4);
        Member FD = new Member("fd", 12, 4);
    }

    public interface MigrateResp {
        Struct STRUCT = new Struct("rdma_ucm_migrate_resp", 4);
        Member EVENTS_REPORTED = new Member("events_reported", 0, 4);
    }

    public interface PathRec {
        Struct STRUCT = new Struct("ib_user_path_rec", 64);
        Member DGID = new Member("dgid", 0, 16);
        Member SGID = new Member("sgid", 16, 16);
        Member REVERSIBLE = new Member("reversible", 44, 4);
        Member MTU = new Member("mtu", 48, 4);
        Member PKEY = new Member("pkey", 52, 2);
        Member HOP_LIMIT = new Member("hop_limit", 54, 1);
        Member TRAFFIC_CLASS = new Member("traffic_class", 55, 1);
        Member MTU_SELECTOR = new Member("mtu_selector", 58, 1);
        Member RATE_SELECTOR = new Member("rate_selector", 59, 1);
        Member RATE = new Member("rate", 60, 1);
        Member PACKET_LIFE_TIME_SELECTOR = new Member("packet_life_time_selector", 61, 1);
        Member PACKET_LIFE_TIME = new Member("packet_life_time", 62, 1);
    }

    public interface AhAttr {
        Struct STRUCT = new Struct("ib_uverbs_ah_attr", 32);
        Member DGID = new Member("grh.dgid", 0, 16);
        Member HOP_LIMIT = new Member("grh.hop_limit", 21, 1);
        Member TRAFFIC_CLASS = new Member("grh.traffic_class", 22, 1);
        Member IS_GLOBAL = new Member("is_global", 29, 1);
        Member PORT_NUM = new Member("port_num", 30, 1);
    }

    public interface QpAttr {
        Struct STRUCT = new Struct("ib_uverbs_qp_attr", 144);
        Member QP_ATTR_MASK = new Member("qp_attr_mask", 0, 4);
        Member QP_STATE = new Member("qp_state", 4, 4);
        Member PATH_MTU = new Member("path_mtu", 12, 4);
        Member QKEY = new Member("qkey", 20, 4);
        Member RQ_PSN = new Member("rq_psn", 24, 4);
        Member SQ_PSN = new Member("sq_psn", 28, 4);
        Member DEST_QP_NUM = new Member("dest_qp_num", 32, 4);
        Member QP_ACCESS_FLAGS = new Member("qp_access_flags", 36, 4);
        Member AH_ATTR = new Member("ah_attr", 40, 32);
        Member MAX_RD_ATOMIC = new Member("max_rd_atomic", 130, 1);
        Member MAX_DEST_RD_ATOMIC = new Member("max_dest_rd_atomic", 131, 1);
        Member PORT_NUM = new Member("port_num", 133, 1);
        Member TIMEOUT = new Member("timeout", 134, 1);
        Member RETRY_CNT = new Member("retry_cnt", 135, 1);
        Member RNR_RETRY = new Member("rnr_retry", 136, 1);
    }

    public interface SockaddrIn {
        Struct STRUCT = new Struct("sockaddr_in", 16);
        Member SIN_FAMILY = new Member("sin_family", 0, 2);
        Member SIN_PORT = new Member("sin_port", 2, 2);
        Member SIN_ADDR = new Member("sin_addr", 4, 4);
    }

    public interface SockaddrIn6 {
        Struct STRUCT = new Struct("sockaddr_in6", 28);
        Member SIN6_ADDR = new Member("sin6_addr", 8, 16);
        Member SIN6_SCOPE_ID = new Member("sin6_scope_id", 24, 4);
    }

    private RdmaUserCm() {}
}
