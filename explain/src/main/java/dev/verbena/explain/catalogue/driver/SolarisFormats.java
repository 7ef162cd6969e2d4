package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;

import dev.verbena.explain.format.LogFormat;
import java.util.List;

/** The hermon and mcxnex drivers of Solaris, whose "status" is the adapter's syndrome. */
public final class SolarisFormats {
    private SolarisFormats() {}

    public static List<LogFormat> formats() {
        return List.of(fault("QPN {qpn:x} indx {WQE index:x} status {syndrome:x} vendor syndrome {vendor:x}"));
    }
}
