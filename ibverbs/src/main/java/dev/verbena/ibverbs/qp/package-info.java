/**
 * Queue pairs: their state machine, the calls of {@code ibv_modify_qp}, the dispatch of their work completions, and the
 * way to the error state.
 */
package dev.verbena.ibverbs.qp;
