/**
 * What every provider must do, tested through the public API alone. A test branches or skips only by capability, limit
 * or transport. {@link dev.verbena.acceptance.contract.Fabric} lists the system properties that choose the provider.
 */
package dev.verbena.acceptance.contract;
