package dev.verbena.acceptance.contract;

import org.junit.jupiter.api.extension.RegisterExtension;

/** The base of every contract test. */
abstract class Contract {
    @RegisterExtension
    final Fabric fabric = new Fabric();
}
