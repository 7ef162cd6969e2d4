package dev.verbena.ibverbs;

/** What we use of infiniband/verbs.h on 64-bit Linux. A test compares every number with the installed headers. */
final class Verbs {
    static final int IBV_ACCESS_LOCAL_WRITE = 1;
    static final int IBV_ACCESS_REMOTE_WRITE = 2;
    static final int IBV_ACCESS_REMOTE_READ = 4;
    static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
    static final int IBV_ACCESS_MW_BIND = 16;
    static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 8388608;
    static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 16777216;
    static final int IBV_MW_TYPE_2 = 2;
    static final int IBV_TRANSPORT_IWARP = 1;
    static final int IBV_LINK_LAYER_ETHERNET = 2;
    static final int IBV_GID_TYPE_ROCE_V2 = 2;
    static final int IBV_ATOMIC_NONE = 0;
    static final int IBV_QPT_RC = 2;
    static final int IBV_QPT_UD = 4;
    static final int IBV_SRQ_LIMIT = 2;
    static final int IBV_QPS_INIT = 1;
    static final int IBV_QPS_RTR = 2;
    static final int IBV_QPS_RTS = 3;
    static final int IBV_QPS_ERR = 6;
    static final int IBV_QP_STATE = 1;
    static final int IBV_QP_ACCESS_FLAGS = 8;
    static final int IBV_QP_PKEY_INDEX = 16;
    static final int IBV_QP_PORT = 32;
    static final int IBV_QP_QKEY = 64;
    static final int IBV_QP_AV = 128;
    static final int IBV_QP_PATH_MTU = 256;
    static final int IBV_QP_TIMEOUT = 512;
    static final int IBV_QP_RETRY_CNT = 1024;
    static final int IBV_QP_RNR_RETRY = 2048;
    static final int IBV_QP_RQ_PSN = 4096;
    static final int IBV_QP_MAX_QP_RD_ATOMIC = 8192;
    static final int IBV_QP_MIN_RNR_TIMER = 32768;
    static final int IBV_QP_SQ_PSN = 65536;
    static final int IBV_QP_MAX_DEST_RD_ATOMIC = 131072;
    static final int IBV_QP_DEST_QPN = 1048576;
    static final int IBV_WR_RDMA_WRITE = 0;
    static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    static final int IBV_WR_SEND = 2;
    static final int IBV_WR_SEND_WITH_IMM = 3;
    static final int IBV_WR_RDMA_READ = 4;
    static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    static final int IBV_WR_LOCAL_INV = 7;
    static final int IBV_WR_BIND_MW = 8;
    static final int IBV_WR_SEND_WITH_INV = 9;
    static final int IBV_SEND_FENCE = 1;
    static final int IBV_SEND_SIGNALED = 2;
    static final int IBV_SEND_SOLICITED = 4;
    static final int IBV_SEND_INLINE = 8;
    static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
    static final int IBV_WC_WITH_IMM = 2;
    static final int IBV_WC_IP_CSUM_OK = 4;
    static final int IBV_WC_WITH_INV = 8;
    static final int IBV_EVENT_CQ_ERR = 0;
    static final int IBV_EVENT_QP_FATAL = 1;
    static final int IBV_EVENT_QP_REQ_ERR = 2;
    static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    static final int IBV_EVENT_DEVICE_FATAL = 8;
    static final int IBV_EVENT_PORT_ACTIVE = 9;
    static final int IBV_EVENT_PORT_ERR = 10;
    static final int IBV_EVENT_LID_CHANGE = 11;
    static final int IBV_EVENT_SRQ_ERR = 14;
    static final int IBV_EVENT_SRQ_LIMIT_REACHED = 15;
    static final int IBV_EVENT_GID_CHANGE = 18;

    private Verbs() {}

    static final class DeviceAttr {
        static final Struct STRUCT = new Struct("ibv_device_attr", 232);
        static final Field MAX_MR_SIZE = new Field("max_mr_size", 80, 8);
        static final Field VENDOR_ID = new Field("vendor_id", 96, 4);
        static final Field MAX_QP = new Field("max_qp", 108, 4);
        static final Field MAX_QP_WR = new Field("max_qp_wr", 112, 4);
        static final Field DEVICE_CAP_FLAGS = new Field("device_cap_flags", 116, 4);
        static final Field MAX_SGE = new Field("max_sge", 120, 4);
        static final Field MAX_SGE_RD = new Field("max_sge_rd", 124, 4);
        static final Field MAX_CQE = new Field("max_cqe", 132, 4);
        static final Field MAX_MR = new Field("max_mr", 136, 4);
        static final Field MAX_QP_RD_ATOM = new Field("max_qp_rd_atom", 144, 4);
        static final Field MAX_QP_INIT_RD_ATOM = new Field("max_qp_init_rd_atom", 156, 4);
        static final Field ATOMIC_CAP = new Field("atomic_cap", 164, 4);
        static final Field MAX_MW = new Field("max_mw", 176, 4);
        static final Field MAX_SRQ = new Field("max_srq", 212, 4);
        static final Field PHYS_PORT_CNT = new Field("phys_port_cnt", 227, 1);

        private DeviceAttr() {}
    }

    static final class PortAttr {
        static final Struct STRUCT = new Struct("ibv_port_attr", 52);
        static final Field STATE = new Field("state", 0, 4);
        static final Field ACTIVE_MTU = new Field("active_mtu", 8, 4);
        static final Field GID_TBL_LEN = new Field("gid_tbl_len", 12, 4);
        static final Field MAX_MSG_SZ = new Field("max_msg_sz", 20, 4);
        static final Field LID = new Field("lid", 34, 2);
        static final Field LINK_LAYER = new Field("link_layer", 46, 1);

        private PortAttr() {}
    }

    static final class Dev {
        static final Struct STRUCT = new Struct("ibv_device", 664);
        static final Field TRANSPORT_TYPE = new Field("transport_type", 20, 4);
        static final Field NAME = new Field("name", 24, 64);

        private Dev() {}
    }

    static final class Context {
        static final Struct STRUCT = new Struct("ibv_context", 328);
        static final Field DEVICE = new Field("device", 0, 8);
        static final Field ALLOC_MW = new Field("ops.alloc_mw", 64, 8);
        static final Field DEALLOC_MW = new Field("ops.dealloc_mw", 80, 8);
        static final Field POLL_CQ = new Field("ops.poll_cq", 96, 8);
        static final Field REQ_NOTIFY_CQ = new Field("ops.req_notify_cq", 104, 8);
        static final Field POST_SRQ_RECV = new Field("ops.post_srq_recv", 168, 8);
        static final Field POST_SEND = new Field("ops.post_send", 208, 8);
        static final Field POST_RECV = new Field("ops.post_recv", 216, 8);
        static final Field ASYNC_FD = new Field("async_fd", 268, 4);
        static final Field NUM_COMP_VECTORS = new Field("num_comp_vectors", 272, 4);

        private Context() {}
    }

    static final class GidEntry {
        static final Struct STRUCT = new Struct("ibv_gid_entry", 32);
        static final Field GID = new Field("gid", 0, 16);
        static final Field GID_TYPE = new Field("gid_type", 24, 4);

        private GidEntry() {}
    }

    static final class Async {
        static final Struct STRUCT = new Struct("ibv_async_event", 16);
        static final Field ELEMENT_QP = new Field("element.qp", 0, 8);
        static final Field ELEMENT_PORT_NUM = new Field("element.port_num", 0, 4);
        static final Field EVENT_TYPE = new Field("event_type", 8, 4);

        private Async() {}
    }

    static final class Mr {
        static final Struct STRUCT = new Struct("ibv_mr", 48);
        static final Field LKEY = new Field("lkey", 36, 4);
        static final Field RKEY = new Field("rkey", 40, 4);

        private Mr() {}
    }

    static final class Mw {
        static final Struct STRUCT = new Struct("ibv_mw", 32);
        static final Field RKEY = new Field("rkey", 16, 4);

        private Mw() {}
    }

    static final class CompChannel {
        static final Struct STRUCT = new Struct("ibv_comp_channel", 16);
        static final Field FD = new Field("fd", 8, 4);

        private CompChannel() {}
    }

    static final class Cq {
        static final Struct STRUCT = new Struct("ibv_cq", 128);
        static final Field CQ_CONTEXT = new Field("cq_context", 16, 8);
        static final Field CQE = new Field("cqe", 28, 4);

        private Cq() {}
    }

    static final class Srq {
        static final Struct STRUCT = new Struct("ibv_srq", 128);
        static final Field SRQ_CONTEXT = new Field("srq_context", 8, 8);

        private Srq() {}
    }

    static final class SrqInitAttr {
        static final Struct STRUCT = new Struct("ibv_srq_init_attr", 24);
        static final Field SRQ_CONTEXT = new Field("srq_context", 0, 8);
        static final Field MAX_WR = new Field("attr.max_wr", 8, 4);
        static final Field MAX_SGE = new Field("attr.max_sge", 12, 4);

        private SrqInitAttr() {}
    }

    static final class SrqAttr {
        static final Struct STRUCT = new Struct("ibv_srq_attr", 12);
        static final Field SRQ_LIMIT = new Field("srq_limit", 8, 4);

        private SrqAttr() {}
    }

    static final class Qp {
        static final Struct STRUCT = new Struct("ibv_qp", 160);
        static final Field QP_CONTEXT = new Field("qp_context", 8, 8);
        static final Field QP_NUM = new Field("qp_num", 52, 4);

        private Qp() {}
    }

    static final class QpInitAttr {
        static final Struct STRUCT = new Struct("ibv_qp_init_attr", 64);
        static final Field QP_CONTEXT = new Field("qp_context", 0, 8);
        static final Field SEND_CQ = new Field("send_cq", 8, 8);
        static final Field RECV_CQ = new Field("recv_cq", 16, 8);
        static final Field SRQ = new Field("srq", 24, 8);
        static final Field MAX_SEND_WR = new Field("cap.max_send_wr", 32, 4);
        static final Field MAX_RECV_WR = new Field("cap.max_recv_wr", 36, 4);
        static final Field MAX_SEND_SGE = new Field("cap.max_send_sge", 40, 4);
        static final Field MAX_RECV_SGE = new Field("cap.max_recv_sge", 44, 4);
        static final Field MAX_INLINE_DATA = new Field("cap.max_inline_data", 48, 4);
        static final Field QP_TYPE = new Field("qp_type", 52, 4);

        private QpInitAttr() {}
    }

    static final class QpAttr {
        static final Struct STRUCT = new Struct("ibv_qp_attr", 144);
        static final Field QP_STATE = new Field("qp_state", 0, 4);
        static final Field PATH_MTU = new Field("path_mtu", 8, 4);
        static final Field QKEY = new Field("qkey", 16, 4);
        static final Field RQ_PSN = new Field("rq_psn", 20, 4);
        static final Field SQ_PSN = new Field("sq_psn", 24, 4);
        static final Field DEST_QP_NUM = new Field("dest_qp_num", 28, 4);
        static final Field QP_ACCESS_FLAGS = new Field("qp_access_flags", 32, 4);
        static final Field AH_ATTR = new Field("ah_attr", 56, 32);
        static final Field MAX_RD_ATOMIC = new Field("max_rd_atomic", 126, 1);
        static final Field MAX_DEST_RD_ATOMIC = new Field("max_dest_rd_atomic", 127, 1);
        static final Field MIN_RNR_TIMER = new Field("min_rnr_timer", 128, 1);
        static final Field PORT_NUM = new Field("port_num", 129, 1);
        static final Field TIMEOUT = new Field("timeout", 130, 1);
        static final Field RETRY_CNT = new Field("retry_cnt", 131, 1);
        static final Field RNR_RETRY = new Field("rnr_retry", 132, 1);

        private QpAttr() {}
    }

    static final class AhAttr {
        static final Struct STRUCT = new Struct("ibv_ah_attr", 32);
        static final Field DGID = new Field("grh.dgid", 0, 16);
        static final Field SGID_INDEX = new Field("grh.sgid_index", 20, 1);
        static final Field HOP_LIMIT = new Field("grh.hop_limit", 21, 1);
        static final Field DLID = new Field("dlid", 24, 2);
        static final Field IS_GLOBAL = new Field("is_global", 29, 1);
        static final Field PORT_NUM = new Field("port_num", 30, 1);

        private AhAttr() {}
    }

    static final class Sge {
        static final Struct STRUCT = new Struct("ibv_sge", 16);
        static final Field ADDR = new Field("addr", 0, 8);
        static final Field LENGTH = new Field("length", 8, 4);
        static final Field LKEY = new Field("lkey", 12, 4);

        private Sge() {}
    }

    static final class SendWr {
        static final Struct STRUCT = new Struct("ibv_send_wr", 128);
        static final Field WR_ID = new Field("wr_id", 0, 8);
        static final Field NEXT = new Field("next", 8, 8);
        static final Field SG_LIST = new Field("sg_list", 16, 8);
        static final Field NUM_SGE = new Field("num_sge", 24, 4);
        static final Field OPCODE = new Field("opcode", 28, 4);
        static final Field SEND_FLAGS = new Field("send_flags", 32, 4);
        static final Field IMM_DATA = new Field("imm_data", 36, 4);
        static final Field INVALIDATE_RKEY = new Field("invalidate_rkey", 36, 4);
        static final Field RDMA_REMOTE_ADDR = new Field("wr.rdma.remote_addr", 40, 8);
        static final Field RDMA_RKEY = new Field("wr.rdma.rkey", 48, 4);
        static final Field ATOMIC_REMOTE_ADDR = new Field("wr.atomic.remote_addr", 40, 8);
        static final Field ATOMIC_COMPARE_ADD = new Field("wr.atomic.compare_add", 48, 8);
        static final Field ATOMIC_SWAP = new Field("wr.atomic.swap", 56, 8);
        static final Field ATOMIC_RKEY = new Field("wr.atomic.rkey", 64, 4);
        static final Field UD_AH = new Field("wr.ud.ah", 40, 8);
        static final Field UD_REMOTE_QPN = new Field("wr.ud.remote_qpn", 48, 4);
        static final Field UD_REMOTE_QKEY = new Field("wr.ud.remote_qkey", 52, 4);
        static final Field BIND_MW = new Field("bind_mw.mw", 80, 8);
        static final Field BIND_RKEY = new Field("bind_mw.rkey", 88, 4);
        static final Field BIND_MR = new Field("bind_mw.bind_info.mr", 96, 8);
        static final Field BIND_ADDR = new Field("bind_mw.bind_info.addr", 104, 8);
        static final Field BIND_LENGTH = new Field("bind_mw.bind_info.length", 112, 8);
        static final Field BIND_MW_ACCESS_FLAGS = new Field("bind_mw.bind_info.mw_access_flags", 120, 4);

        private SendWr() {}
    }

    static final class RecvWr {
        static final Struct STRUCT = new Struct("ibv_recv_wr", 32);
        static final Field WR_ID = new Field("wr_id", 0, 8);
        static final Field NEXT = new Field("next", 8, 8);
        static final Field SG_LIST = new Field("sg_list", 16, 8);
        static final Field NUM_SGE = new Field("num_sge", 24, 4);

        private RecvWr() {}
    }

    static final class Wc {
        static final Struct STRUCT = new Struct("ibv_wc", 48);
        static final Field WR_ID = new Field("wr_id", 0, 8);
        static final Field STATUS = new Field("status", 8, 4);
        static final Field OPCODE = new Field("opcode", 12, 4);
        static final Field VENDOR_ERR = new Field("vendor_err", 16, 4);
        static final Field BYTE_LEN = new Field("byte_len", 20, 4);
        static final Field IMM_DATA = new Field("imm_data", 24, 4);
        static final Field INVALIDATED_RKEY = new Field("invalidated_rkey", 24, 4);
        static final Field QP_NUM = new Field("qp_num", 28, 4);
        static final Field SRC_QP = new Field("src_qp", 32, 4);
        static final Field WC_FLAGS = new Field("wc_flags", 36, 4);

        private Wc() {}
    }
}
