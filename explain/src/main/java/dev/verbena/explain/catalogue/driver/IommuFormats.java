package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;

import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;
import java.util.regex.Pattern;

/**
 * DMA that an IOMMU blocked (Linux iommu/intel/dmar.c, iommu/amd/iommu.c). It is a fault if the device is an RDMA
 * adapter, and otherwise only a warning.
 */
public final class IommuFormats {
    private static final String DRIVERS =
            "mlx[45]_(?:core|ib)|ib_mthca|i?w?_?cxgb[34]|bnxt_re|irdma|qedr|efa|hfi1|ib_qib|infiniband";
    private static final Pattern DRIVER_BEFORE =
            Pattern.compile("\\b(?:" + DRIVERS + ") \\S+ (?:AMD-Vi: )?(?:Event logged \\[)?$");
    private static final Pattern ADAPTER = Pattern.compile("\\b(?:" + DRIVERS
            + "):? (?:0000:)?(\\w\\w:\\w\\w\\.\\d)|(\\w\\w:\\w\\w\\.\\d) \\w+ controller[^\\n\\t]{0,10}Mellanox");

    private IommuFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                blocked("Request device [{pci:w}] <PASID {:x} |>fault addr {DMA address:x}"),
                blocked("IO_PAGE_FAULT <device={pci:w} |>domain={:x} address={DMA address:x}"));
    }

    private static LogFormat blocked(String spelling) {
        return fault(spelling)
                .summary("the IOMMU blocked the adapter's DMA")
                .likely(
                        Cause.BAD_LOCAL_BUFFER,
                        "The IOMMU refused a DMA: the address was unmapped too early or never mapped, or is another device's memory.")
                .step(
                        "If the buffer is GPU memory, turn off PCI ACS or boot with iommu=pt. In kernel code, check that it stays mapped until its completion.")
                .decode(match -> {
                    boolean ofAdapter = DRIVER_BEFORE.matcher(match.before()).find()
                            || (match.has("pci")
                                    && match.chunk()
                                            .captured(ADAPTER)
                                            .contains(match.text("pci")
                                                    .replaceFirst("^0000:", "")
                                                    .replace("0x", "")));
                    if (!ofAdapter) {
                        match.event().setRole(EventRole.WARNING);
                        match.event().setSummary("the IOMMU blocked a device's DMA");
                    }
                });
    }
}
