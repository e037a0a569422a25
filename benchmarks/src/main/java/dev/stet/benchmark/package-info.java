/** Benchmarks of the engine's I/O, and the profiles that they run under. */
@NullMarked
package dev.stet.benchmark;

import org.jspecify.annotations.NullMarked;
