package dev.verbena.uverbs.abi;

/** The rings and the driver data of {@code rdma/rdma_user_rxe.h}. */
public final class RdmaUserRxe {
    private RdmaUserRxe() {}

    public interface QueueBuf {
        Struct STRUCT = new Struct("rxe_queue_buf", 384);
        Member LOG2_ELEM_SIZE = new Member("log2_elem_size", 0, 4);
        Member INDEX_MASK = new Member("index_mask", 4, 4);
        Member PRODUCER_INDEX = new Member("producer_index", 128, 4);
        Member CONSUMER_INDEX = new Member("consumer_index", 256, 4);
    }

    public interface SendWqe {
        Struct STRUCT = new Struct("rxe_send_wqe", 208);
        Member WR_ID = new Member("wr.wr_id", 0, 8);
        Member OPCODE = new Member("wr.opcode", 12, 4);
        Member SEND_FLAGS = new Member("wr.send_flags", 16, 4);
        Member EX = new Member("wr.ex", 20, 4);
        Member REMOTE_ADDR = new Member("wr.wr.rdma.remote_addr", 24, 8);
        Member RKEY = new Member("wr.wr.rdma.rkey", 32, 4);
        Member COMPARE_ADD = new Member("wr.wr.atomic.compare_add", 32, 8);
        Member SWAP = new Member("wr.wr.atomic.swap", 40, 8);
        Member ATOMIC_RKEY = new Member("wr.wr.atomic.rkey", 48, 4);
        Member REMOTE_QPN = new Member("wr.wr.ud.remote_qpn", 24, 4);
        Member REMOTE_QKEY = new Member("wr.wr.ud.remote_qkey", 28, 4);
        Member AH_NUM = new Member("wr.wr.ud.ah_num", 36, 4);
        Member MW_ADDR = new Member("wr.wr.mw.addr", 24, 8);
        Member MW_LENGTH = new Member("wr.wr.mw.length", 32, 8);
        Member MR_LKEY = new Member("wr.wr.mw.mr_lkey", 40, 4);
        Member MW_RKEY = new Member("wr.wr.mw.mw_rkey", 44, 4);
        Member MW_NEW_RKEY = new Member("wr.wr.mw.rkey", 48, 4);
        Member MW_ACCESS = new Member("wr.wr.mw.access", 52, 4);
        Member LENGTH = new Member("dma.length", 184, 4);
        Member NUM_SGE = new Member("dma.num_sge", 196, 4);
    }

    public interface RecvWqe {
        Struct STRUCT = new Struct("rxe_recv_wqe", 40);
        Member WR_ID = new Member("wr_id", 0, 8);
        Member NUM_SGE = new Member("dma.num_sge", 28, 4);
    }

    public interface Sge {
        Struct STRUCT = new Struct("rxe_sge", 16);
        Member ADDR = new Member("addr", 0, 8);
        Member LENGTH = new Member("length", 8, 4);
        Member LKEY = new Member("lkey", 12, 4);
    }

    public interface Mminfo {
        Struct STRUCT = new Struct("mminfo", 16);
        Member OFFSET = new Member("offset", 0, 8);
        Member SIZE = new Member("size", 8, 4);
    }

    public interface RxeCreateAhResp {
        Struct STRUCT = new Struct("rxe_create_ah_resp", 8);
        Member AH_NUM = new Member("ah_num", 0, 4);
    }

    public interface RxeCreateQpResp {
        Struct STRUCT = new Struct("rxe_create_qp_resp", 32);
        Member RQ_MI = new Member("rq_mi", 0, 16);
        Member SQ_MI = new Member("sq_mi", 16, 16);
    }

    public interface RxeCreateSrqResp {
        Struct STRUCT = new Struct("rxe_create_srq_resp", 24);
        Member MI = new Member("mi", 0, 16);
    }

    public interface RxeModifySrqCmd {
        Struct STRUCT = new Struct("rxe_modify_srq_cmd", 8);
        Member MMAP_INFO_ADDR = new Member("mmap_info_addr", 0, 8);
    }
}
