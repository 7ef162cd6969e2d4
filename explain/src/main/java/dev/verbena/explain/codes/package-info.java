/**
 * Tables of what RDMA codes mean and which causes they suggest: completion statuses, events, errnos, reject reasons,
 * vendor codes and Windows stop codes. Nothing here matches log messages.
 */
package dev.verbena.explain.codes;
