/**
 * The binding to libibverbs, librdmacm and libc through the FFM API: their constants and struct layouts, and the ways
 * to call them. Nothing here holds the state of a device.
 */
package dev.verbena.ibverbs.ffi;
