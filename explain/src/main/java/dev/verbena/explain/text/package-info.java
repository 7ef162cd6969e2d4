/**
 * Joins lines into chunks of text that formats can match, undoing line wrapping and prefixes. It also finds the
 * timestamp and the host of each message.
 */
package dev.verbena.explain.text;
