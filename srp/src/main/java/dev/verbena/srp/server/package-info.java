/**
 * The API of the SRP target. Start at {@link dev.verbena.srp.server.SrpTarget}.
 *
 * <p>The implementation is in the subpackages, which are not exported and do not use this package.
 */
package dev.verbena.srp.server;
