/**
 * SRP login at the target: checking SRP_LOGIN_REQ, the channel limits, the table of sessions, and every SRP_LOGIN_REJ.
 */
package dev.verbena.srp.server.login;
