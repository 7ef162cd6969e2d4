/** The worker threads that make blocking calls to each LUN's block device. Nothing here posts work requests. */
package dev.verbena.srp.server.lun;
