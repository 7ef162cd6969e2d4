/** The chart that compares Verbena with its peers. */
package dev.verbena.acceptance.benchmark.chart;
