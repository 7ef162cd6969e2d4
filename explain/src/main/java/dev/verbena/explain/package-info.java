/** The public API for explaining RDMA failure logs. Start at {@link dev.verbena.explain.Explainer}. */
package dev.verbena.explain;
