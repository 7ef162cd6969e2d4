/**
 * The work of {@code verbena disk} (listing, copying, load generation and verification), and the disks that {@code
 * verbena target} serves.
 */
package dev.verbena.cli.disk;
