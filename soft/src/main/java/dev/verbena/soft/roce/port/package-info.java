/**
 * UDP port 4791, which the devices at one address share: sending, receiving, and finding the handler of each packet or
 * MAD. State that is kept for each peer host also belongs here.
 */
package dev.verbena.soft.roce.port;
