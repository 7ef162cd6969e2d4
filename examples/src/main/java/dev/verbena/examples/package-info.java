/**
 * The smallest example, which the README shows. Each larger example has a package below this one.
 */
package dev.verbena.examples;
