/** What a run tells the user: faults, strict mode's findings and refused commands, on standard error and as JSON. */
package dev.verbena.uverbs.report;
