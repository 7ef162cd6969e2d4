/**
 * An echo server on one thread, with a completion channel.
 */
package dev.verbena.examples.echo;
