/**
 * The API of the SRP initiator. Start at {@link dev.verbena.srp.client.SrpInitiator}.
 *
 * <p>The implementation is in the subpackages, which are not exported and do not use this package.
 */
package dev.verbena.srp.client;
