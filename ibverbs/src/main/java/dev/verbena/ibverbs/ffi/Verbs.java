package dev.verbena.ibverbs.ffi;

/**
 * The constants and structs that we use from infiniband/verbs.h, on 64-bit Linux.
 * LayoutTest compares every number with the installed headers.
 */
public final class Verbs {
    public static final int IBV_ACCESS_LOCAL_WRITE = 1;
    public static final int IBV_ACCESS_REMOTE_WRITE = 2;
    public static final int IBV_ACCESS_REMOTE_READ = 4;
    public static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
    public static final int IBV_ACCESS_MW_BIND = 16;
    public static final int IBV_ACCESS_RELAXED_ORDERING = 1048576;
    public static final int IBV_DEVICE_MEM_WINDOW = 131072;
    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 8388608;
    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 16777216;
    public static final int IBV_MW_TYPE_2 = 2;
    public static final int IBV_TRANSPORT_IB = 0;
    public static final int IBV_TRANSPORT_IWARP = 1;
    public static final int IBV_LINK_LAYER_ETHERNET = 2;
    public static final int IBV_QPF_GRH_REQUIRED = 1;
    public static final int IBV_GID_TYPE_ROCE_V2 = 2;
    public static final int IBV_ATOMIC_NONE = 0;
    public static final int IBV_QPT_RC = 2;
    public static final int IBV_QPT_UD = 4;
    public static final int IBV_SRQ_LIMIT = 2;
    public static final int IBV_QPS_INIT = 1;
    public static final int IBV_QPS_RTR = 2;
    public static final int IBV_QPS_RTS = 3;
    public static final int IBV_QPS_ERR = 6;
    public static final int IBV_QP_STATE = 1;
    public static final int IBV_QP_ACCESS_FLAGS = 8;
    public static final int IBV_QP_PKEY_INDEX = 16;
    public static final int IBV_QP_PORT = 32;
    public static final int IBV_QP_QKEY = 64;
    public static final int IBV_QP_AV = 128;
    public static final int IBV_QP_PATH_MTU = 256;
    public static final int IBV_QP_TIMEOUT = 512;
    public static final int IBV_QP_RETRY_CNT = 1024;
    public static final int IBV_QP_RNR_RETRY = 2048;
    public static final int IBV_QP_RQ_PSN = 4096;
    public static final int IBV_QP_MAX_QP_RD_ATOMIC = 8192;
    public static final int IBV_QP_MIN_RNR_TIMER = 32768;
    public static final int IBV_QP_SQ_PSN = 65536;
    public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 131072;
    public static final int IBV_QP_DEST_QPN = 1048576;
    public static final int IBV_WR_RDMA_WRITE = 0;
    public static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    public static final int IBV_WR_SEND = 2;
    public static final int IBV_WR_SEND_WITH_IMM = 3;
    public static final int IBV_WR_RDMA_READ = 4;
    public static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    public static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    public static final int IBV_WR_LOCAL_INV = 7;
    public static final int IBV_WR_BIND_MW = 8;
    public static final int IBV_WR_SEND_WITH_INV = 9;
    public static final int IBV_SEND_FENCE = 1;
    public static final int IBV_SEND_SIGNALED = 2;
    public static final int IBV_SEND_SOLICITED = 4;
    public static final int IBV_SEND_INLINE = 8;
    public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
    public static final int IBV_WC_GRH = 1;
    public static final int IBV_WC_WITH_IMM = 2;
    public static final int IBV_WC_IP_CSUM_OK = 4;
    public static final int IBV_WC_WITH_INV = 8;
    public static final int IBV_EVENT_CQ_ERR = 0;
    public static final int IBV_EVENT_QP_FATAL = 1;
    public static final int IBV_EVENT_QP_REQ_ERR = 2;
    public static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    public static final int IBV_EVENT_DEVICE_FATAL = 8;
    public static final int IBV_EVENT_PORT_ACTIVE = 9;
    public static final int IBV_EVENT_PORT_ERR = 10;
    public static final int IBV_EVENT_LID_CHANGE = 11;
    public static final int IBV_EVENT_SRQ_ERR = 14;
    public static final int IBV_EVENT_SRQ_LIMIT_REACHED = 15;
    public static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
    public static final int IBV_EVENT_GID_CHANGE = 18;

    private Verbs() {}

    public static final class DeviceAttr {
        public static final CStruct STRUCT = new CStruct("ibv_device_attr", 232);
        public static final StructMember MAX_MR_SIZE = new StructMember("max_mr_size", 80, 8);
        public static final StructMember VENDOR_ID = new StructMember("vendor_id", 96, 4);
        public static final StructMember VENDOR_PART_ID = new StructMember("vendor_part_id", 100, 4);
        public static final StructMember MAX_QP = new StructMember("max_qp", 108, 4);
        public static final StructMember MAX_QP_WR = new StructMember("max_qp_wr", 112, 4);
        public static final StructMember DEVICE_CAP_FLAGS = new StructMember("device_cap_flags", 116, 4);
        public static final StructMember MAX_SGE = new StructMember("max_sge", 120, 4);
        public static final StructMember MAX_SGE_RD = new StructMember("max_sge_rd", 124, 4);
        public static final StructMember MAX_CQE = new StructMember("max_cqe", 132, 4);
        public static final StructMember MAX_MR = new StructMember("max_mr", 136, 4);
        public static final StructMember MAX_QP_RD_ATOM = new StructMember("max_qp_rd_atom", 144, 4);
        public static final StructMember MAX_QP_INIT_RD_ATOM = new StructMember("max_qp_init_rd_atom", 156, 4);
        public static final StructMember ATOMIC_CAP = new StructMember("atomic_cap", 164, 4);
        public static final StructMember MAX_MW = new StructMember("max_mw", 176, 4);
        public static final StructMember MAX_SRQ = new StructMember("max_srq", 212, 4);
        public static final StructMember MAX_SRQ_WR = new StructMember("max_srq_wr", 216, 4);
        public static final StructMember MAX_SRQ_SGE = new StructMember("max_srq_sge", 220, 4);
        public static final StructMember PHYS_PORT_CNT = new StructMember("phys_port_cnt", 227, 1);

        private DeviceAttr() {}
    }

    public static final class PortAttr {
        public static final CStruct STRUCT = new CStruct("ibv_port_attr", 52);
        public static final StructMember STATE = new StructMember("state", 0, 4);
        public static final StructMember ACTIVE_MTU = new StructMember("active_mtu", 8, 4);
        public static final StructMember GID_TBL_LEN = new StructMember("gid_tbl_len", 12, 4);
        public static final StructMember MAX_MSG_SZ = new StructMember("max_msg_sz", 20, 4);
        public static final StructMember PKEY_TBL_LEN = new StructMember("pkey_tbl_len", 32, 2);
        public static final StructMember LID = new StructMember("lid", 34, 2);
        public static final StructMember LINK_LAYER = new StructMember("link_layer", 46, 1);
        public static final StructMember FLAGS = new StructMember("flags", 47, 1);

        private PortAttr() {}
    }

    public static final class DeviceStruct {
        public static final CStruct STRUCT = new CStruct("ibv_device", 664);
        public static final StructMember TRANSPORT_TYPE = new StructMember("transport_type", 20, 4);
        public static final StructMember NAME = new StructMember("name", 24, 64);

        private DeviceStruct() {}
    }

    public static final class Context {
        public static final CStruct STRUCT = new CStruct("ibv_context", 328);
        public static final StructMember DEVICE = new StructMember("device", 0, 8);
        public static final StructMember ALLOC_MW = new StructMember("ops.alloc_mw", 64, 8);
        public static final StructMember DEALLOC_MW = new StructMember("ops.dealloc_mw", 80, 8);
        public static final StructMember POLL_CQ = new StructMember("ops.poll_cq", 96, 8);
        public static final StructMember REQ_NOTIFY_CQ = new StructMember("ops.req_notify_cq", 104, 8);
        public static final StructMember POST_SRQ_RECV = new StructMember("ops.post_srq_recv", 168, 8);
        public static final StructMember POST_SEND = new StructMember("ops.post_send", 208, 8);
        public static final StructMember POST_RECV = new StructMember("ops.post_recv", 216, 8);
        public static final StructMember ASYNC_FD = new StructMember("async_fd", 268, 4);
        public static final StructMember NUM_COMP_VECTORS = new StructMember("num_comp_vectors", 272, 4);

        private Context() {}
    }

    public static final class GidEntry {
        public static final CStruct STRUCT = new CStruct("ibv_gid_entry", 32);
        public static final StructMember GID = new StructMember("gid", 0, 16);
        public static final StructMember GID_TYPE = new StructMember("gid_type", 24, 4);
        public static final StructMember NDEV_IFINDEX = new StructMember("ndev_ifindex", 28, 4);

        private GidEntry() {}
    }

    public static final class AsyncEventStruct {
        public static final CStruct STRUCT = new CStruct("ibv_async_event", 16);
        public static final StructMember ELEMENT_QP = new StructMember("element.qp", 0, 8);
        public static final StructMember ELEMENT_PORT_NUM = new StructMember("element.port_num", 0, 4);
        public static final StructMember EVENT_TYPE = new StructMember("event_type", 8, 4);

        private AsyncEventStruct() {}
    }

    public static final class Mr {
        public static final CStruct STRUCT = new CStruct("ibv_mr", 48);
        public static final StructMember LKEY = new StructMember("lkey", 36, 4);
        public static final StructMember RKEY = new StructMember("rkey", 40, 4);

        private Mr() {}
    }

    public static final class Mw {
        public static final CStruct STRUCT = new CStruct("ibv_mw", 32);
        public static final StructMember RKEY = new StructMember("rkey", 16, 4);

        private Mw() {}
    }

    public static final class CompChannel {
        public static final CStruct STRUCT = new CStruct("ibv_comp_channel", 16);
        public static final StructMember FD = new StructMember("fd", 8, 4);

        private CompChannel() {}
    }

    public static final class Cq {
        public static final CStruct STRUCT = new CStruct("ibv_cq", 128);
        public static final StructMember CQ_CONTEXT = new StructMember("cq_context", 16, 8);
        public static final StructMember CQE = new StructMember("cqe", 28, 4);

        private Cq() {}
    }

    public static final class Srq {
        public static final CStruct STRUCT = new CStruct("ibv_srq", 128);
        public static final StructMember SRQ_CONTEXT = new StructMember("srq_context", 8, 8);

        private Srq() {}
    }

    public static final class SrqInitAttr {
        public static final CStruct STRUCT = new CStruct("ibv_srq_init_attr", 24);
        public static final StructMember SRQ_CONTEXT = new StructMember("srq_context", 0, 8);
        public static final StructMember MAX_WR = new StructMember("attr.max_wr", 8, 4);
        public static final StructMember MAX_SGE = new StructMember("attr.max_sge", 12, 4);

        private SrqInitAttr() {}
    }

    public static final class SrqAttr {
        public static final CStruct STRUCT = new CStruct("ibv_srq_attr", 12);
        public static final StructMember SRQ_LIMIT = new StructMember("srq_limit", 8, 4);

        private SrqAttr() {}
    }

    public static final class Qp {
        public static final CStruct STRUCT = new CStruct("ibv_qp", 160);
        public static final StructMember QP_CONTEXT = new StructMember("qp_context", 8, 8);
        public static final StructMember QP_NUM = new StructMember("qp_num", 52, 4);

        private Qp() {}
    }

    public static final class QpInitAttr {
        public static final CStruct STRUCT = new CStruct("ibv_qp_init_attr", 64);
        public static final StructMember QP_CONTEXT = new StructMember("qp_context", 0, 8);
        public static final StructMember SEND_CQ = new StructMember("send_cq", 8, 8);
        public static final StructMember RECV_CQ = new StructMember("recv_cq", 16, 8);
        public static final StructMember SRQ = new StructMember("srq", 24, 8);
        public static final StructMember MAX_SEND_WR = new StructMember("cap.max_send_wr", 32, 4);
        public static final StructMember MAX_RECV_WR = new StructMember("cap.max_recv_wr", 36, 4);
        public static final StructMember MAX_SEND_SGE = new StructMember("cap.max_send_sge", 40, 4);
        public static final StructMember MAX_RECV_SGE = new StructMember("cap.max_recv_sge", 44, 4);
        public static final StructMember MAX_INLINE_DATA = new StructMember("cap.max_inline_data", 48, 4);
        public static final StructMember QP_TYPE = new StructMember("qp_type", 52, 4);

        private QpInitAttr() {}
    }

    public static final class QpAttr {
        public static final CStruct STRUCT = new CStruct("ibv_qp_attr", 144);
        public static final StructMember QP_STATE = new StructMember("qp_state", 0, 4);
        public static final StructMember PATH_MTU = new StructMember("path_mtu", 8, 4);
        public static final StructMember QKEY = new StructMember("qkey", 16, 4);
        public static final StructMember RQ_PSN = new StructMember("rq_psn", 20, 4);
        public static final StructMember SQ_PSN = new StructMember("sq_psn", 24, 4);
        public static final StructMember DEST_QP_NUM = new StructMember("dest_qp_num", 28, 4);
        public static final StructMember QP_ACCESS_FLAGS = new StructMember("qp_access_flags", 32, 4);
        public static final StructMember AH_ATTR = new StructMember("ah_attr", 56, 32);
        public static final StructMember PKEY_INDEX = new StructMember("pkey_index", 120, 2);
        public static final StructMember MAX_RD_ATOMIC = new StructMember("max_rd_atomic", 126, 1);
        public static final StructMember MAX_DEST_RD_ATOMIC = new StructMember("max_dest_rd_atomic", 127, 1);
        public static final StructMember MIN_RNR_TIMER = new StructMember("min_rnr_timer", 128, 1);
        public static final StructMember PORT_NUM = new StructMember("port_num", 129, 1);
        public static final StructMember TIMEOUT = new StructMember("timeout", 130, 1);
        public static final StructMember RETRY_CNT = new StructMember("retry_cnt", 131, 1);
        public static final StructMember RNR_RETRY = new StructMember("rnr_retry", 132, 1);

        private QpAttr() {}
    }

    public static final class AhAttr {
        public static final CStruct STRUCT = new CStruct("ibv_ah_attr", 32);
        public static final StructMember DGID = new StructMember("grh.dgid", 0, 16);
        public static final StructMember SGID_INDEX = new StructMember("grh.sgid_index", 20, 1);
        public static final StructMember HOP_LIMIT = new StructMember("grh.hop_limit", 21, 1);
        public static final StructMember TRAFFIC_CLASS = new StructMember("grh.traffic_class", 22, 1);
        public static final StructMember DLID = new StructMember("dlid", 24, 2);
        public static final StructMember SL = new StructMember("sl", 26, 1);
        public static final StructMember IS_GLOBAL = new StructMember("is_global", 29, 1);
        public static final StructMember PORT_NUM = new StructMember("port_num", 30, 1);

        private AhAttr() {}
    }

    public static final class Sge {
        public static final CStruct STRUCT = new CStruct("ibv_sge", 16);
        public static final StructMember ADDR = new StructMember("addr", 0, 8);
        public static final StructMember LENGTH = new StructMember("length", 8, 4);
        public static final StructMember LKEY = new StructMember("lkey", 12, 4);

        private Sge() {}
    }

    public static final class SendWr {
        public static final CStruct STRUCT = new CStruct("ibv_send_wr", 128);
        public static final StructMember WR_ID = new StructMember("wr_id", 0, 8);
        public static final StructMember NEXT = new StructMember("next", 8, 8);
        public static final StructMember SG_LIST = new StructMember("sg_list", 16, 8);
        public static final StructMember NUM_SGE = new StructMember("num_sge", 24, 4);
        public static final StructMember OPCODE = new StructMember("opcode", 28, 4);
        public static final StructMember SEND_FLAGS = new StructMember("send_flags", 32, 4);
        public static final StructMember IMM_DATA = new StructMember("imm_data", 36, 4);
        public static final StructMember INVALIDATE_RKEY = new StructMember("invalidate_rkey", 36, 4);
        public static final StructMember RDMA_REMOTE_ADDR = new StructMember("wr.rdma.remote_addr", 40, 8);
        public static final StructMember RDMA_RKEY = new StructMember("wr.rdma.rkey", 48, 4);
        public static final StructMember ATOMIC_REMOTE_ADDR = new StructMember("wr.atomic.remote_addr", 40, 8);
        public static final StructMember ATOMIC_COMPARE_ADD = new StructMember("wr.atomic.compare_add", 48, 8);
        public static final StructMember ATOMIC_SWAP = new StructMember("wr.atomic.swap", 56, 8);
        public static final StructMember ATOMIC_RKEY = new StructMember("wr.atomic.rkey", 64, 4);
        public static final StructMember UD_AH = new StructMember("wr.ud.ah", 40, 8);
        public static final StructMember UD_REMOTE_QPN = new StructMember("wr.ud.remote_qpn", 48, 4);
        public static final StructMember UD_REMOTE_QKEY = new StructMember("wr.ud.remote_qkey", 52, 4);
        public static final StructMember BIND_MW = new StructMember("bind_mw.mw", 80, 8);
        public static final StructMember BIND_RKEY = new StructMember("bind_mw.rkey", 88, 4);
        public static final StructMember BIND_MR = new StructMember("bind_mw.bind_info.mr", 96, 8);
        public static final StructMember BIND_ADDR = new StructMember("bind_mw.bind_info.addr", 104, 8);
        public static final StructMember BIND_LENGTH = new StructMember("bind_mw.bind_info.length", 112, 8);
        public static final StructMember BIND_MW_ACCESS_FLAGS =
                new StructMember("bind_mw.bind_info.mw_access_flags", 120, 4);

        private SendWr() {}
    }

    public static final class RecvWr {
        public static final CStruct STRUCT = new CStruct("ibv_recv_wr", 32);
        public static final StructMember WR_ID = new StructMember("wr_id", 0, 8);
        public static final StructMember NEXT = new StructMember("next", 8, 8);
        public static final StructMember SG_LIST = new StructMember("sg_list", 16, 8);
        public static final StructMember NUM_SGE = new StructMember("num_sge", 24, 4);

        private RecvWr() {}
    }

    public static final class Wc {
        public static final CStruct STRUCT = new CStruct("ibv_wc", 48);
        public static final StructMember WR_ID = new StructMember("wr_id", 0, 8);
        public static final StructMember STATUS = new StructMember("status", 8, 4);
        public static final StructMember OPCODE = new StructMember("opcode", 12, 4);
        public static final StructMember VENDOR_ERR = new StructMember("vendor_err", 16, 4);
        public static final StructMember BYTE_LEN = new StructMember("byte_len", 20, 4);
        public static final StructMember IMM_DATA = new StructMember("imm_data", 24, 4);
        public static final StructMember INVALIDATED_RKEY = new StructMember("invalidated_rkey", 24, 4);
        public static final StructMember QP_NUM = new StructMember("qp_num", 28, 4);
        public static final StructMember SRC_QP = new StructMember("src_qp", 32, 4);
        public static final StructMember WC_FLAGS = new StructMember("wc_flags", 36, 4);
        public static final StructMember SLID = new StructMember("slid", 42, 2);

        private Wc() {}
    }
}
