/**
 * A scripted stand-in for libibverbs and librdmacm, which makes a software device behave as the source of an adapter's
 * driver says that it does. The cases in {@code roce} run under {@code verbena run}, and those in {@code kernel} in the lab.
 */
package dev.verbena.acceptance.standin;
