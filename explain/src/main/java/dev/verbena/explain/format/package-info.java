/**
 * The means to declare a log message and to match it: templates, formats, and the
 * {@link dev.verbena.explain.format.LogEvent} that a match produces. The formats themselves are in {@code catalogue}.
 */
package dev.verbena.explain.format;
