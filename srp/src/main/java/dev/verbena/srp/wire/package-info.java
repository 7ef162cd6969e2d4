/** The byte layouts of SRP's information units (IUs) and of the device management attributes. Nothing here does I/O. */
package dev.verbena.srp.wire;
