/**
 * A copy-on-write block device, served over SRP.
 */
package dev.verbena.examples.disk;
