/** Reads logs for {@code verbena explain}, and formats the explanation as text, JSON or HTML. */
package dev.verbena.cli.explain;
