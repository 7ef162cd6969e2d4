/** What the reader of failure logs needs to know of snapshots, beyond the API. It is exported only to that module. */
package dev.verbena.doctor.evidence;
