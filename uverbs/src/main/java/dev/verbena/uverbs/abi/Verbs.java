package dev.verbena.uverbs.abi;

/** The constants of {@code infiniband/verbs.h} that libibverbs and the kernel pass to each other unchanged. */
public final class Verbs {
    public static final int IBV_DEVICE_CURR_QP_STATE_MOD = 128;
    public static final int IBV_DEVICE_SYS_IMAGE_GUID = 0x800;
    public static final int IBV_DEVICE_RC_RNR_NAK_GEN = 0x1000;
    public static final int IBV_DEVICE_SRQ_RESIZE = 0x2000;
    public static final int IBV_DEVICE_MEM_WINDOW = 0x20000;
    public static final int IBV_DEVICE_MEM_MGT_EXTENSIONS = 0x200000;
    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 0x1000000;
    public static final int IBV_ATOMIC_HCA = 1;

    public static final int IBV_PORT_DOWN = 1;
    public static final int IBV_PORT_ACTIVE = 4;
    public static final int IBV_PORT_CM_SUP = 0x10000;
    public static final int IBV_PORT_IP_BASED_GIDS = 0x4000000;
    public static final int IBV_LINK_LAYER_ETHERNET = 2;
    public static final int IBV_QPF_GRH_REQUIRED = 1;
    public static final int IBV_MTU_4096 = 5;

    public static final int IBV_QPT_RC = 2;
    public static final int IBV_QPT_UD = 4;
    public static final int IBV_SRQT_BASIC = 0;
    public static final int IBV_SRQ_MAX_WR = 1;
    public static final int IBV_SRQ_LIMIT = 2;

    private Verbs() {}
}
