package dev.verbena.ibverbs.device;

import dev.verbena.ibverbs.ffi.Verbs.DeviceAttr;

/** The drivers that {@link DriverQuirks} tells apart, under Linux's names. A device's own name can be changed. */
enum Driver {
    BNXT_RE,
    CXGB4,
    ERDMA,
    HFI1,
    HNS,
    /** irdma on the X722, its first generation. */
    I40IW,
    IRDMA,
    MANA,
    /** Also mthca, which has the same vendor. */
    MLX4,
    MLX5,
    QEDR,
    RXE,
    SIW,
    OTHER;

    /** Recognises the driver by an {@code ibv_device_attr}. The IDs are those in the providers' tables of PCI devices. */
    static Driver of(long attributes) {
        int part = DeviceAttr.VENDOR_PART_ID.getInt(attributes);
        return switch (DeviceAttr.VENDOR_ID.getInt(attributes)) {
            // The firmware gives either Mellanox's OUI or its PCI vendor ID.
            case 0x02c9, 0x15b3 -> part < 0x1011 || (part >= 0x5000 && part < 0x7000) ? MLX4 : MLX5;
            case 0x1077 -> QEDR;
            case 0x1414 -> MANA;
            case 0x1425 -> CXGB4;
            case 0x14e4 -> BNXT_RE;
            case 0x19e5 -> HNS;
            case 0x1ded -> ERDMA;
            case 0x8086 -> part >> 8 == 0x37 ? I40IW : IRDMA;
            case 0x626d74 -> SIW;
            case 0xffffff -> RXE;
            // mana_ib_query_device sets no vendor. Old kernels' rxe sets none either, but has shared receive queues.
            case 0 -> DeviceAttr.MAX_SRQ.getInt(attributes) == 0 ? MANA : RXE;
            // hfi1 gives the OUI of its GUID, which depends on who sold the card.
            default -> part == 0x24f0 || part == 0x24f1 ? HFI1 : OTHER;
        };
    }
}
