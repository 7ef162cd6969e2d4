/** The list of all known message formats. Its subpackages declare them, with one class for each program. */
package dev.verbena.explain.catalogue;
