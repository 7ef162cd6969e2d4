/**
 * Turns the bytes of a file into clean, numbered lines: decompression, encodings, HTML, JSON records and terminal
 * escapes. It also has the keyword search that skips most of a large log.
 */
package dev.verbena.explain.input;
