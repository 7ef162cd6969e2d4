/**
 * The soak run: two JVMs serve each other with verbs, SRP, SDP and selectors, while one is killed again and again. Beside
 * them, native programs come and go under one {@code verbena run}.
 */
package dev.verbena.acceptance.soak;
