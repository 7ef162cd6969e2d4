/** The InfiniBand connection manager: listening, REQ, REP and RTU, and DREQ and DREP. */
package dev.verbena.soft.roce.cm;
