/**
 * The structs and constants of Linux's RDMA interfaces, with one class for each header. A constant has its name in C. A
 * struct is a nested interface, with a {@code STRUCT} and the members that we use. {@code LayoutTest} compares every
 * number in this package with the installed headers.
 */
package dev.verbena.uverbs.abi;
