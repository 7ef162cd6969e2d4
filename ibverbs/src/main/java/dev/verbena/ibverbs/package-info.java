/**
 * The provider's entry point, and the device and protection domain that assemble the other packages. Those depend on
 * each other in one direction only: {@code qp}, {@code cm}, {@code wq}, {@code cq}, {@code memory}, {@code event},
 * {@code control}, {@code device} and {@code ffi} each use only packages later in this list, and {@code survey} uses none.
 */
package dev.verbena.ibverbs;
