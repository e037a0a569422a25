/** API: what a job is, and how it can fail to run. */
@NullMarked
package dev.stet.job;

import org.jspecify.annotations.NullMarked;
