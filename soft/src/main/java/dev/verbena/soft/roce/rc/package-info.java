/**
 * The reliable connected transport: requester, responder, ACKs and NAKs, retransmission, congestion control, and
 * finding a path MTU that is too large.
 */
package dev.verbena.soft.roce.rc;
