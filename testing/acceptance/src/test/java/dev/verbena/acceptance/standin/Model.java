package dev.verbena.acceptance.standin;

/** Adapters, with the IDs that {@code ibv_query_device} gives for them. */
public enum Model {
    CONNECTX_3(0x02c9, 0x1003),
    CONNECTX_5(0x02c9, 0x1017),
    BROADCOM(0x14e4, 0x1750),
    E810(0x8086, 0x1593),
    X722(0x8086, 0x37d2),
    ERDMA(0x1ded, 0x107f),
    HNS(0x19e5, 0xa222),
    MANA(0x1414, 0x00ba),
    OMNI_PATH(0x1175, 0x24f0),
    QLOGIC(0x1077, 0x8070);

    final int vendor;
    final int part;

    Model(int vendor, int part) {
        this.vendor = vendor;
        this.part = part;
    }
}
