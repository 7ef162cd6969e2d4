/**
 * The life of an iWARP connection: listening, the active and passive opens, the established connection and its close.
 * The protocol layers are in the packages below.
 */
package dev.verbena.soft.iwarp;
