/**
 * API: the values that a job and its operations take, and the one exception. Enums here may gain
 * constants.
 */
@NullMarked
package dev.stet.job;

import org.jspecify.annotations.NullMarked;
