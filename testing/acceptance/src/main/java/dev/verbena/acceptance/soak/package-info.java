/**
 * The soak run: two JVMs serve each other with verbs, SRP and SDP, while one is killed again and again.
 */
package dev.verbena.acceptance.soak;
