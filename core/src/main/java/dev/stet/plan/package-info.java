/** Internal: facts in, plan out. Nothing here writes. */
@NullMarked
package dev.stet.plan;

import org.jspecify.annotations.NullMarked;
