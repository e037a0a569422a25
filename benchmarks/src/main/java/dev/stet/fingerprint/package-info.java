/** Benchmarks of the kernels and read paths, in their package so as to reach each one. */
@NullMarked
package dev.stet.fingerprint;

import org.jspecify.annotations.NullMarked;
