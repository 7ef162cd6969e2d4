/**
 * What the server commands share: accepting clients, logging their failures, and the line that says a server is ready.
 */
package dev.verbena.cli.serve;
