/** Which device a program's IP address stands for, and how the runs on one host find each other's listeners. */
package dev.verbena.uverbs.ucma.route;
