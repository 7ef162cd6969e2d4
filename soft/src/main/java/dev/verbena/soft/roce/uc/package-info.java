/** The unreliable connected (UC) transport. It places payloads with the code of {@code rc}. */
package dev.verbena.soft.roce.uc;
