/**
 * What keeps slow driver calls off the data path: the threads that make them, and the reference counts that let a native
 * object outlive its Java owner.
 */
package dev.verbena.ibverbs.control;
