/** The checks that fail a test: unexpected failures, leaked resources, and the misuse that strict mode finds. */
package dev.verbena.testkit.check;
