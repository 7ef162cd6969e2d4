/**
 * The LUN map: which image each LUN number of a target has meant, how that is stored in the state folder, and the check
 * that refuses to give a number to another image.
 */
package dev.verbena.cli.lun;
