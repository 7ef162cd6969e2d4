package dev.verbena.uverbs.abi;

/** The commands of {@code rdma/ib_user_verbs.h}, and their responses. */
public final class IbUserVerbs {
    public static final int IB_USER_VERBS_CMD_COMMAND_MASK = 255;
    public static final int IB_USER_VERBS_CMD_FLAG_EXTENDED = 0x80000000;
    public static final int IB_USER_VERBS_CMD_GET_CONTEXT = 0;
    public static final int IB_USER_VERBS_CMD_QUERY_DEVICE = 1;
    public static final int IB_USER_VERBS_CMD_QUERY_PORT = 2;
    public static final int IB_USER_VERBS_CMD_ALLOC_PD = 3;
    public static final int IB_USER_VERBS_CMD_DEALLOC_PD = 4;
    public static final int IB_USER_VERBS_CMD_CREATE_AH = 5;
    public static final int IB_USER_VERBS_CMD_DESTROY_AH = 8;
    public static final int IB_USER_VERBS_CMD_REG_MR = 9;
    public static final int IB_USER_VERBS_CMD_DEREG_MR = 13;
    public static final int IB_USER_VERBS_CMD_ALLOC_MW = 14;
    public static final int IB_USER_VERBS_CMD_DEALLOC_MW = 16;
    public static final int IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL = 17;
    public static final int IB_USER_VERBS_CMD_CREATE_CQ = 18;
    public static final int IB_USER_VERBS_CMD_RESIZE_CQ = 19;
    public static final int IB_USER_VERBS_CMD_DESTROY_CQ = 20;
    public static final int IB_USER_VERBS_CMD_REQ_NOTIFY_CQ = 23;
    public static final int IB_USER_VERBS_CMD_CREATE_QP = 24;
    public static final int IB_USER_VERBS_CMD_QUERY_QP = 25;
    public static final int IB_USER_VERBS_CMD_MODIFY_QP = 26;
    public static final int IB_USER_VERBS_CMD_DESTROY_QP = 27;
    public static final int IB_USER_VERBS_CMD_POST_SEND = 28;
    public static final int IB_USER_VERBS_CMD_CREATE_SRQ = 32;
    public static final int IB_USER_VERBS_CMD_MODIFY_SRQ = 33;
    public static final int IB_USER_VERBS_CMD_QUERY_SRQ = 34;
    public static final int IB_USER_VERBS_CMD_DESTROY_SRQ = 35;
    public static final int IB_USER_VERBS_CMD_CREATE_XSRQ = 39;

    public static final int IB_USER_VERBS_EX_CMD_QUERY_DEVICE = 1;
    public static final int IB_USER_VERBS_EX_CMD_CREATE_CQ = 18;
    public static final int IB_USER_VERBS_EX_CMD_CREATE_QP = 24;
    public static final int IB_USER_VERBS_EX_CMD_MODIFY_QP = 26;

    private IbUserVerbs() {}

    public interface CmdHdr {
        Struct STRUCT = new Struct("ib_uverbs_cmd_hdr", 8);
        Member COMMAND = new Member("command", 0, 4);
        Member IN_WORDS = new Member("in_words", 4, 2);
        Member OUT_WORDS = new Member("out_words", 6, 2);
    }

    public interface ExCmdHdr {
        Struct STRUCT = new Struct("ib_uverbs_ex_cmd_hdr", 16);
        Member RESPONSE = new Member("response", 0, 8);
        Member PROVIDER_IN_WORDS = new Member("provider_in_words", 8, 2);
        Member PROVIDER_OUT_WORDS = new Member("provider_out_words", 10, 2);
        Member CMD_HDR_RESERVED = new Member("cmd_hdr_reserved", 12, 4);
    }

    public interface AsyncEventDesc {
        Struct STRUCT = new Struct("ib_uverbs_async_event_desc", 16);
        Member ELEMENT = new Member("element", 0, 8);
        Member EVENT_TYPE = new Member("event_type", 8, 4);
    }

    public interface CompEventDesc {
        Struct STRUCT = new Struct("ib_uverbs_comp_event_desc", 8);
        Member CQ_HANDLE = new Member("cq_handle", 0, 8);
    }

    public interface GetContext {
        Struct STRUCT = new Struct("ib_uverbs_get_context", 8);
    }

    public interface GetContextResp {
        Struct STRUCT = new Struct("ib_uverbs_get_context_resp", 8);
        Member ASYNC_FD = new Member("async_fd", 0, 4);
        Member NUM_COMP_VECTORS = new Member("num_comp_vectors", 4, 4);
    }

    public interface QueryDevice {
        Struct STRUCT = new Struct("ib_uverbs_query_device", 8);
    }

    public interface QueryDeviceResp {
        Struct STRUCT = new Struct("ib_uverbs_query_device_resp", 176);
        Member NODE_GUID = new Member("node_guid", 8, 8);
        Member SYS_IMAGE_GUID = new Member("sys_image_guid", 16, 8);
        Member MAX_MR_SIZE = new Member("max_mr_size", 24, 8);
        Member PAGE_SIZE_CAP = new Member("page_size_cap", 32, 8);
        Member VENDOR_ID = new Member("vendor_id", 40, 4);
        Member MAX_QP = new Member("max_qp", 52, 4);
        Member MAX_QP_WR = new Member("max_qp_wr", 56, 4);
        Member DEVICE_CAP_FLAGS = new Member("device_cap_flags", 60, 4);
        Member MAX_SGE = new Member("max_sge", 64, 4);
        Member MAX_SGE_RD = new Member("max_sge_rd", 68, 4);
        Member MAX_CQ = new Member("max_cq", 72, 4);
        Member MAX_CQE = new Member("max_cqe", 76, 4);
        Member MAX_MR = new Member("max_mr", 80, 4);
        Member MAX_PD = new Member("max_pd", 84, 4);
        Member MAX_QP_RD_ATOM = new Member("max_qp_rd_atom", 88, 4);
        Member MAX_RES_RD_ATOM = new Member("max_res_rd_atom", 96, 4);
        Member MAX_QP_INIT_RD_ATOM = new Member("max_qp_init_rd_atom", 100, 4);
        Member ATOMIC_CAP = new Member("atomic_cap", 108, 4);
        Member MAX_MW = new Member("max_mw", 120, 4);
        Member MAX_AH = new Member("max_ah", 144, 4);
        Member MAX_SRQ = new Member("max_srq", 156, 4);
        Member MAX_SRQ_WR = new Member("max_srq_wr", 160, 4);
        Member MAX_SRQ_SGE = new Member("max_srq_sge", 164, 4);
        Member MAX_PKEYS = new Member("max_pkeys", 168, 2);
        Member LOCAL_CA_ACK_DELAY = new Member("local_ca_ack_delay", 170, 1);
        Member PHYS_PORT_CNT = new Member("phys_port_cnt", 171, 1);
    }

    public interface ExQueryDevice {
        Struct STRUCT = new Struct("ib_uverbs_ex_query_device", 8);
        Member COMP_MASK = new Member("comp_mask", 0, 4);
        Member RESERVED = new Member("reserved", 4, 4);
    }

    public interface ExQueryDeviceResp {
        Struct STRUCT = new Struct("ib_uverbs_ex_query_device_resp", 304);
        Member RESPONSE_LENGTH = new Member("response_length", 180, 4);
        Member DEVICE_CAP_FLAGS_EX = new Member("device_cap_flags_ex", 224, 8);
    }

    public interface QueryPort {
        Struct STRUCT = new Struct("ib_uverbs_query_port", 16);
        Member PORT_NUM = new Member("port_num", 8, 1);
    }

    public interface QueryPortResp {
        Struct STRUCT = new Struct("ib_uverbs_query_port_resp", 40);
        Member PORT_CAP_FLAGS = new Member("port_cap_flags", 0, 4);
        Member MAX_MSG_SZ = new Member("max_msg_sz", 4, 4);
        Member GID_TBL_LEN = new Member("gid_tbl_len", 16, 4);
        Member PKEY_TBL_LEN = new Member("pkey_tbl_len", 20, 2);
        Member STATE = new Member("state", 26, 1);
        Member MAX_MTU = new Member("max_mtu", 27, 1);
        Member ACTIVE_MTU = new Member("active_mtu", 28, 1);
        Member MAX_VL_NUM = new Member("max_vl_num", 30, 1);
        Member ACTIVE_WIDTH = new Member("active_width", 34, 1);
        Member ACTIVE_SPEED = new Member("active_speed", 35, 1);
        Member PHYS_STATE = new Member("phys_state", 36, 1);
        Member LINK_LAYER = new Member("link_layer", 37, 1);
        Member FLAGS = new Member("flags", 38, 1);
    }

    public interface AllocPd {
        Struct STRUCT = new Struct("ib_uverbs_alloc_pd", 8);
    }

    public interface AllocPdResp {
        Struct STRUCT = new Struct("ib_uverbs_alloc_pd_resp", 4);
        Member PD_HANDLE = new Member("pd_handle", 0, 4);
    }

    public interface DeallocPd {
        Struct STRUCT = new Struct("ib_uverbs_dealloc_pd", 4);
        Member PD_HANDLE = new Member("pd_handle", 0, 4);
    }

    public interface RegMr {
        Struct STRUCT = new Struct("ib_uverbs_reg_mr", 40);
        Member START = new Member("start", 8, 8);
        Member LENGTH = new Member("length", 16, 8);
        Member HCA_VA = new Member("hca_va", 24, 8);
        Member PD_HANDLE = new Member("pd_handle", 32, 4);
        Member ACCESS_FLAGS = new Member("access_flags", 36, 4);
    }

    public interface RegMrResp {
        Struct STRUCT = new Struct("ib_uverbs_reg_mr_resp", 12);
        Member MR_HANDLE = new Member("mr_handle", 0, 4);
        Member LKEY = new Member("lkey", 4, 4);
        Member RKEY = new Member("rkey", 8, 4);
    }

    public interface DeregMr {
        Struct STRUCT = new Struct("ib_uverbs_dereg_mr", 4);
        Member MR_HANDLE = new Member("mr_handle", 0, 4);
    }

    public interface AllocMw {
        Struct STRUCT = new Struct("ib_uverbs_alloc_mw", 16);
        Member PD_HANDLE = new Member("pd_handle", 8, 4);
        Member MW_TYPE = new Member("mw_type", 12, 1);
    }

    public interface AllocMwResp {
        Struct STRUCT = new Struct("ib_uverbs_alloc_mw_resp", 8);
        Member MW_HANDLE = new Member("mw_handle", 0, 4);
        Member RKEY = new Member("rkey", 4, 4);
    }

    public interface DeallocMw {
        Struct STRUCT = new Struct("ib_uverbs_dealloc_mw", 4);
        Member MW_HANDLE = new Member("mw_handle", 0, 4);
    }

    public interface CreateCompChannel {
        Struct STRUCT = new Struct("ib_uverbs_create_comp_channel", 8);
    }

    public interface CreateCompChannelResp {
        Struct STRUCT = new Struct("ib_uverbs_create_comp_channel_resp", 4);
        Member FD = new Member("fd", 0, 4);
    }

    public interface CreateCq {
        Struct STRUCT = new Struct("ib_uverbs_create_cq", 32);
        Member USER_HANDLE = new Member("user_handle", 8, 8);
    }

    public interface CreateCqResp {
        Struct STRUCT = new Struct("ib_uverbs_create_cq_resp", 8);
        Member CQ_HANDLE = new Member("cq_handle", 0, 4);
        Member CQE = new Member("cqe", 4, 4);
    }

    public interface ExCreateCq {
        Struct STRUCT = new Struct("ib_uverbs_ex_create_cq", 32);
        Member USER_HANDLE = new Member("user_handle", 0, 8);
        Member CQE = new Member("cqe", 8, 4);
        Member COMP_VECTOR = new Member("comp_vector", 12, 4);
        Member COMP_CHANNEL = new Member("comp_channel", 16, 4);
        Member COMP_MASK = new Member("comp_mask", 20, 4);
        Member FLAGS = new Member("flags", 24, 4);
    }

    public interface ExCreateCqResp {
        Struct STRUCT = new Struct("ib_uverbs_ex_create_cq_resp", 16);
        Member RESPONSE_LENGTH = new Member("response_length", 12, 4);
    }

    public interface ResizeCq {
        Struct STRUCT = new Struct("ib_uverbs_resize_cq", 16);
        Member CQ_HANDLE = new Member("cq_handle", 8, 4);
        Member CQE = new Member("cqe", 12, 4);
    }

    public interface ResizeCqResp {
        Struct STRUCT = new Struct("ib_uverbs_resize_cq_resp", 8);
        Member CQE = new Member("cqe", 0, 4);
    }

    public interface ReqNotifyCq {
        Struct STRUCT = new Struct("ib_uverbs_req_notify_cq", 8);
        Member CQ_HANDLE = new Member("cq_handle", 0, 4);
        Member SOLICITED_ONLY = new Member("solicited_only", 4, 4);
    }

    public interface DestroyCq {
        Struct STRUCT = new Struct("ib_uverbs_destroy_cq", 16);
        Member CQ_HANDLE = new Member("cq_handle", 8, 4);
    }

    public interface DestroyCqResp {
        Struct STRUCT = new Struct("ib_uverbs_destroy_cq_resp", 8);
        Member COMP_EVENTS_REPORTED = new Member("comp_events_reported", 0, 4);
        Member ASYNC_EVENTS_REPORTED = new Member("async_events_reported", 4, 4);
    }

    public interface Wc {
        Struct STRUCT = new Struct("ib_uverbs_wc", 48);
        Member WR_ID = new Member("wr_id", 0, 8);
        Member STATUS = new Member("status", 8, 4);
        Member OPCODE = new Member("opcode", 12, 4);
        Member BYTE_LEN = new Member("byte_len", 20, 4);
        Member EX = new Member("ex", 24, 4);
        Member QP_NUM = new Member("qp_num", 28, 4);
        Member SRC_QP = new Member("src_qp", 32, 4);
        Member WC_FLAGS = new Member("wc_flags", 36, 4);
        Member SL = new Member("sl", 44, 1);
        Member PORT_NUM = new Member("port_num", 46, 1);
    }

    public interface CreateQp {
        Struct STRUCT = new Struct("ib_uverbs_create_qp", 56);
        Member USER_HANDLE = new Member("user_handle", 8, 8);
    }

    public interface CreateQpResp {
        Struct STRUCT = new Struct("ib_uverbs_create_qp_resp", 32);
        Member QP_HANDLE = new Member("qp_handle", 0, 4);
        Member QPN = new Member("qpn", 4, 4);
        Member MAX_SEND_WR = new Member("max_send_wr", 8, 4);
        Member MAX_RECV_WR = new Member("max_recv_wr", 12, 4);
        Member MAX_SEND_SGE = new Member("max_send_sge", 16, 4);
        Member MAX_RECV_SGE = new Member("max_recv_sge", 20, 4);
        Member MAX_INLINE_DATA = new Member("max_inline_data", 24, 4);
    }

    public interface ExCreateQp {
        Struct STRUCT = new Struct("ib_uverbs_ex_create_qp", 64);
        Member USER_HANDLE = new Member("user_handle", 0, 8);
        Member PD_HANDLE = new Member("pd_handle", 8, 4);
        Member SEND_CQ_HANDLE = new Member("send_cq_handle", 12, 4);
        Member RECV_CQ_HANDLE = new Member("recv_cq_handle", 16, 4);
        Member SRQ_HANDLE = new Member("srq_handle", 20, 4);
        Member MAX_SEND_WR = new Member("max_send_wr", 24, 4);
        Member MAX_RECV_WR = new Member("max_recv_wr", 28, 4);
        Member MAX_SEND_SGE = new Member("max_send_sge", 32, 4);
        Member MAX_RECV_SGE = new Member("max_recv_sge", 36, 4);
        Member MAX_INLINE_DATA = new Member("max_inline_data", 40, 4);
        Member SQ_SIG_ALL = new Member("sq_sig_all", 44, 1);
        Member QP_TYPE = new Member("qp_type", 45, 1);
        Member IS_SRQ = new Member("is_srq", 46, 1);
        Member COMP_MASK = new Member("comp_mask", 48, 4);
        Member CREATE_FLAGS = new Member("create_flags", 52, 4);
    }

    public interface ExCreateQpResp {
        Struct STRUCT = new Struct("ib_uverbs_ex_create_qp_resp", 40);
        Member RESPONSE_LENGTH = new Member("response_length", 36, 4);
    }

    public interface QpDest {
        Struct STRUCT = new Struct("ib_uverbs_qp_dest", 32);
        Member DGID = new Member("dgid", 0, 16);
        Member FLOW_LABEL = new Member("flow_label", 16, 4);
        Member SGID_INDEX = new Member("sgid_index", 24, 1);
        Member HOP_LIMIT = new Member("hop_limit", 25, 1);
        Member TRAFFIC_CLASS = new Member("traffic_class", 26, 1);
        Member SL = new Member("sl", 27, 1);
        Member IS_GLOBAL = new Member("is_global", 30, 1);
        Member PORT_NUM = new Member("port_num", 31, 1);
    }

    public interface QueryQp {
        Struct STRUCT = new Struct("ib_uverbs_query_qp", 16);
        Member QP_HANDLE = new Member("qp_handle", 8, 4);
    }

    public interface QueryQpResp {
        Struct STRUCT = new Struct("ib_uverbs_query_qp_resp", 128);
        Member DEST = new Member("dest", 0, 32);
        Member MAX_SEND_WR = new Member("max_send_wr", 64, 4);
        Member MAX_RECV_WR = new Member("max_recv_wr", 68, 4);
        Member MAX_SEND_SGE = new Member("max_send_sge", 72, 4);
        Member MAX_RECV_SGE = new Member("max_recv_sge", 76, 4);
        Member MAX_INLINE_DATA = new Member("max_inline_data", 80, 4);
        Member QKEY = new Member("qkey", 84, 4);
        Member RQ_PSN = new Member("rq_psn", 88, 4);
        Member SQ_PSN = new Member("sq_psn", 92, 4);
        Member DEST_QP_NUM = new Member("dest_qp_num", 96, 4);
        Member QP_ACCESS_FLAGS = new Member("qp_access_flags", 100, 4);
        Member PKEY_INDEX = new Member("pkey_index", 104, 2);
        Member QP_STATE = new Member("qp_state", 108, 1);
        Member CUR_QP_STATE = new Member("cur_qp_state", 109, 1);
        Member PATH_MTU = new Member("path_mtu", 110, 1);
        Member PATH_MIG_STATE = new Member("path_mig_state", 111, 1);
        Member SQ_DRAINING = new Member("sq_draining", 112, 1);
        Member MAX_RD_ATOMIC = new Member("max_rd_atomic", 113, 1);
        Member MAX_DEST_RD_ATOMIC = new Member("max_dest_rd_atomic", 114, 1);
        Member MIN_RNR_TIMER = new Member("min_rnr_timer", 115, 1);
        Member PORT_NUM = new Member("port_num", 116, 1);
        Member TIMEOUT = new Member("timeout", 117, 1);
        Member RETRY_CNT = new Member("retry_cnt", 118, 1);
        Member RNR_RETRY = new Member("rnr_retry", 119, 1);
        Member SQ_SIG_ALL = new Member("sq_sig_all", 122, 1);
    }

    public interface ModifyQp {
        Struct STRUCT = new Struct("ib_uverbs_modify_qp", 112);
        Member DEST = new Member("dest", 0, 32);
        Member QP_HANDLE = new Member("qp_handle", 64, 4);
        Member ATTR_MASK = new Member("attr_mask", 68, 4);
        Member QKEY = new Member("qkey", 72, 4);
        Member RQ_PSN = new Member("rq_psn", 76, 4);
        Member SQ_PSN = new Member("sq_psn", 80, 4);
        Member DEST_QP_NUM = new Member("dest_qp_num", 84, 4);
        Member QP_ACCESS_FLAGS = new Member("qp_access_flags", 88, 4);
        Member PKEY_INDEX = new Member("pkey_index", 92, 2);
        Member QP_STATE = new Member("qp_state", 96, 1);
        Member CUR_QP_STATE = new Member("cur_qp_state", 97, 1);
        Member PATH_MTU = new Member("path_mtu", 98, 1);
        Member PATH_MIG_STATE = new Member("path_mig_state", 99, 1);
        Member EN_SQD_ASYNC_NOTIFY = new Member("en_sqd_async_notify", 100, 1);
        Member MAX_RD_ATOMIC = new Member("max_rd_atomic", 101, 1);
        Member MAX_DEST_RD_ATOMIC = new Member("max_dest_rd_atomic", 102, 1);
        Member MIN_RNR_TIMER = new Member("min_rnr_timer", 103, 1);
        Member PORT_NUM = new Member("port_num", 104, 1);
        Member TIMEOUT = new Member("timeout", 105, 1);
        Member RETRY_CNT = new Member("retry_cnt", 106, 1);
        Member RNR_RETRY = new Member("rnr_retry", 107, 1);
    }

    public interface ExModifyQp {
        Struct STRUCT = new Struct("ib_uverbs_ex_modify_qp", 120);
    }

    public interface DestroyQp {
        Struct STRUCT = new Struct("ib_uverbs_destroy_qp", 16);
        Member QP_HANDLE = new Member("qp_handle", 8, 4);
    }

    public interface DestroyQpResp {
        Struct STRUCT = new Struct("ib_uverbs_destroy_qp_resp", 4);
        Member EVENTS_REPORTED = new Member("events_reported", 0, 4);
    }

    public interface PostSend {
        Struct STRUCT = new Struct("ib_uverbs_post_send", 24);
        Member QP_HANDLE = new Member("qp_handle", 8, 4);
        Member WR_COUNT = new Member("wr_count", 12, 4);
    }

    public interface CreateAh {
        Struct STRUCT = new Struct("ib_uverbs_create_ah", 56);
        Member PD_HANDLE = new Member("pd_handle", 16, 4);
        Member DGID = new Member("attr.grh.dgid", 24, 16);
        Member FLOW_LABEL = new Member("attr.grh.flow_label", 40, 4);
        Member SGID_INDEX = new Member("attr.grh.sgid_index", 44, 1);
        Member HOP_LIMIT = new Member("attr.grh.hop_limit", 45, 1);
        Member TRAFFIC_CLASS = new Member("attr.grh.traffic_class", 46, 1);
        Member SL = new Member("attr.sl", 50, 1);
        Member IS_GLOBAL = new Member("attr.is_global", 53, 1);
        Member PORT_NUM = new Member("attr.port_num", 54, 1);
    }

    public interface CreateAhResp {
        Struct STRUCT = new Struct("ib_uverbs_create_ah_resp", 4);
        Member AH_HANDLE = new Member("ah_handle", 0, 4);
    }

    public interface DestroyAh {
        Struct STRUCT = new Struct("ib_uverbs_destroy_ah", 4);
        Member AH_HANDLE = new Member("ah_handle", 0, 4);
    }

    public interface CreateSrq {
        Struct STRUCT = new Struct("ib_uverbs_create_srq", 32);
        Member USER_HANDLE = new Member("user_handle", 8, 8);
        Member PD_HANDLE = new Member("pd_handle", 16, 4);
        Member MAX_WR = new Member("max_wr", 20, 4);
        Member MAX_SGE = new Member("max_sge", 24, 4);
    }

    public interface CreateXsrq {
        Struct STRUCT = new Struct("ib_uverbs_create_xsrq", 48);
        Member USER_HANDLE = new Member("user_handle", 8, 8);
        Member SRQ_TYPE = new Member("srq_type", 16, 4);
        Member PD_HANDLE = new Member("pd_handle", 20, 4);
        Member MAX_WR = new Member("max_wr", 24, 4);
        Member MAX_SGE = new Member("max_sge", 28, 4);
    }

    public interface CreateSrqResp {
        Struct STRUCT = new Struct("ib_uverbs_create_srq_resp", 16);
        Member SRQ_HANDLE = new Member("srq_handle", 0, 4);
        Member MAX_WR = new Member("max_wr", 4, 4);
        Member MAX_SGE = new Member("max_sge", 8, 4);
    }

    public interface ModifySrq {
        Struct STRUCT = new Struct("ib_uverbs_modify_srq", 16);
        Member SRQ_HANDLE = new Member("srq_handle", 0, 4);
        Member ATTR_MASK = new Member("attr_mask", 4, 4);
        Member MAX_WR = new Member("max_wr", 8, 4);
        Member SRQ_LIMIT = new Member("srq_limit", 12, 4);
    }

    public interface QuerySrq {
        Struct STRUCT = new Struct("ib_uverbs_query_srq", 16);
        Member SRQ_HANDLE = new Member("srq_handle", 8, 4);
    }

    public interface QuerySrqResp {
        Struct STRUCT = new Struct("ib_uverbs_query_srq_resp", 16);
        Member MAX_WR = new Member("max_wr", 0, 4);
        Member MAX_SGE = new Member("max_sge", 4, 4);
        Member SRQ_LIMIT = new Member("srq_limit", 8, 4);
    }

    public interface DestroySrq {
        Struct STRUCT = new Struct("ib_uverbs_destroy_srq", 16);
        Member SRQ_HANDLE = new Member("srq_handle", 8, 4);
    }

    public interface DestroySrqResp {
        Struct STRUCT = new Struct("ib_uverbs_destroy_srq_resp", 4);
        Member EVENTS_REPORTED = new Member("events_reported", 0, 4);
    }
}
