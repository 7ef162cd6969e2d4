package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.ExQueryDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.ExQueryDeviceResp;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryDeviceResp;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryPort;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryPortResp;
import dev.verbena.uverbs.abi.Verbs;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The queries of the device and its port. */
final class DeviceCommands {
    private static final int CAPABILITIES = Verbs.IBV_DEVICE_CURR_QP_STATE_MOD
            | Verbs.IBV_DEVICE_SYS_IMAGE_GUID
            | Verbs.IBV_DEVICE_RC_RNR_NAK_GEN
            | Verbs.IBV_DEVICE_SRQ_RESIZE
            | Verbs.IBV_DEVICE_MEM_WINDOW
            | Verbs.IBV_DEVICE_MEM_MGT_EXTENSIONS
            | Verbs.IBV_DEVICE_MEM_WINDOW_TYPE_2B;

    // These are what rxe reports, since programs know a software device by them.
    private static final int VENDOR_ID = 0xFF_FFFF;
    private static final long PAGE_SIZES = 0xFFFF_F000L;
    private static final int ACK_DELAY = 15;

    // The codes of PortInfo, in section 14.2.5.6 of the InfiniBand specification.
    private static final int WIDTH_1X = 1;
    private static final int SPEED_EDR = 32;
    private static final int PHYS_STATE_DISABLED = 3;
    private static final int PHYS_STATE_LINK_UP = 5;

    /** The device's address, and the empty entry that follows it in sysfs. */
    private static final int GID_TABLE_LENGTH = 2;

    private DeviceCommands() {}

    static void queryDevice(UverbsDevice shared, Command command) throws ErrnoException {
        command.request(QueryDevice.STRUCT);
        describe(shared, command.response(QueryDeviceResp.STRUCT));
    }

    static void queryDeviceExtended(UverbsDevice shared, Command command) throws ErrnoException {
        MemorySegment request = command.request(ExQueryDevice.STRUCT);
        Command.require(
                ExQueryDevice.COMP_MASK.get(request) == 0 && ExQueryDevice.RESERVED.get(request) == 0,
                "The query's comp_mask must be 0.");
        MemorySegment response = command.extendedResponse(ExQueryDeviceResp.STRUCT, ExQueryDeviceResp.RESPONSE_LENGTH);
        describe(shared, response);
        ExQueryDeviceResp.DEVICE_CAP_FLAGS_EX.set(response, CAPABILITIES);
    }

    private static void describe(UverbsDevice shared, MemorySegment response) {
        Limits limits = shared.limits;
        byte[] guid = ByteBuffer.allocate(Long.BYTES)
                .putLong(shared.device.nodeGuid())
                .array();
        QueryDeviceResp.NODE_GUID.setBytes(response, guid);
        QueryDeviceResp.SYS_IMAGE_GUID.setBytes(response, guid);
        QueryDeviceResp.VENDOR_ID.set(response, VENDOR_ID);
        QueryDeviceResp.DEVICE_CAP_FLAGS.set(response, CAPABILITIES);
        QueryDeviceResp.PAGE_SIZE_CAP.set(response, PAGE_SIZES);
        QueryDeviceResp.ATOMIC_CAP.set(response, Verbs.IBV_ATOMIC_HCA);
        QueryDeviceResp.LOCAL_CA_ACK_DELAY.set(response, ACK_DELAY);
        QueryDeviceResp.PHYS_PORT_CNT.set(response, 1);
        QueryDeviceResp.MAX_PKEYS.set(response, 1);
        QueryDeviceResp.MAX_PD.set(response, limits.pds.limit());
        QueryDeviceResp.MAX_MR.set(response, limits.mrs.limit());
        QueryDeviceResp.MAX_MR_SIZE.set(response, IbDevice.MAX_MR_SIZE);
        QueryDeviceResp.MAX_MW.set(response, limits.mws.limit());
        QueryDeviceResp.MAX_AH.set(response, limits.ahs.limit());
        QueryDeviceResp.MAX_CQ.set(response, limits.cqs.limit());
        QueryDeviceResp.MAX_CQE.set(response, Limits.MAX_CQE);
        QueryDeviceResp.MAX_QP.set(response, limits.qps.limit());
        QueryDeviceResp.MAX_QP_WR.set(response, Limits.MAX_WR);
        QueryDeviceResp.MAX_SGE.set(response, Limits.MAX_SGE);
        QueryDeviceResp.MAX_SGE_RD.set(response, Limits.MAX_SGE);
        QueryDeviceResp.MAX_QP_RD_ATOM.set(response, IbDevice.MAX_RD_ATOMIC);
        QueryDeviceResp.MAX_QP_INIT_RD_ATOM.set(response, IbDevice.MAX_RD_ATOMIC);
        QueryDeviceResp.MAX_RES_RD_ATOM.set(response, (long) IbDevice.MAX_RD_ATOMIC * limits.qps.limit());
        QueryDeviceResp.MAX_SRQ.set(response, limits.srqs.limit());
        QueryDeviceResp.MAX_SRQ_WR.set(response, Limits.MAX_WR);
        QueryDeviceResp.MAX_SRQ_SGE.set(response, Limits.MAX_SGE);
    }

    static void queryPort(IbDevice device, Command command) throws ErrnoException {
        int port = QueryPort.PORT_NUM.getInt(command.request(QueryPort.STRUCT));
        Command.require(port == IbDevice.PORT_NUM, "The device has only port 1.");
        MemorySegment response = command.response(QueryPortResp.STRUCT);
        boolean active = device.isPortActive();
        QueryPortResp.STATE.set(response, active ? Verbs.IBV_PORT_ACTIVE : Verbs.IBV_PORT_DOWN);
        QueryPortResp.PHYS_STATE.set(response, active ? PHYS_STATE_LINK_UP : PHYS_STATE_DISABLED);
        QueryPortResp.PORT_CAP_FLAGS.set(response, Verbs.IBV_PORT_CM_SUP | Verbs.IBV_PORT_IP_BASED_GIDS);
        QueryPortResp.FLAGS.set(response, Verbs.IBV_QPF_GRH_REQUIRED);
        QueryPortResp.LINK_LAYER.set(response, Verbs.IBV_LINK_LAYER_ETHERNET);
        QueryPortResp.MAX_MSG_SZ.set(response, IbDevice.MAX_MSG_SIZE);
        QueryPortResp.MAX_MTU.set(response, Verbs.IBV_MTU_4096);
        QueryPortResp.ACTIVE_MTU.set(
                response, Verbs.IBV_MTU_4096 - Integer.numberOfTrailingZeros(4096 / device.activeMtu()));
        QueryPortResp.GID_TBL_LEN.set(response, GID_TABLE_LENGTH);
        QueryPortResp.PKEY_TBL_LEN.set(response, 1);
        QueryPortResp.MAX_VL_NUM.set(response, 1);
        QueryPortResp.ACTIVE_WIDTH.set(response, WIDTH_1X);
        QueryPortResp.ACTIVE_SPEED.set(response, SPEED_EDR);
    }
}
