/** Opening a channel to a target: discovery, the connection, and the SRP login. */
package dev.verbena.srp.client.login;
