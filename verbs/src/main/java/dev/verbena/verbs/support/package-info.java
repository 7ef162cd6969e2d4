/**
 * Small helpers that the API, the providers and the upper layers share: argument checks, the wording of common
 * failures, wire codes and Flight Recorder events. It is exported only to Verbena's own modules.
 */
package dev.verbena.verbs.support;
