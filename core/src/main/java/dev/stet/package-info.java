/** API: the operations on a job. Start at {@link dev.stet.Stet}. */
@NullMarked
package dev.stet;

import org.jspecify.annotations.NullMarked;
