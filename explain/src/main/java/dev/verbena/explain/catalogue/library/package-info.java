/** The message formats of communication libraries and test tools, including Verbena itself. */
package dev.verbena.explain.catalogue.library;
