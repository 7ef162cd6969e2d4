/** Formatting that all commands share: messages, quantities, JSON, HTML pages and the progress bar. */
package dev.verbena.cli.output;
