/** Internal: all that changes outputs or entries. Stage, publish, record and prune. */
@NullMarked
package dev.stet.apply;

import org.jspecify.annotations.NullMarked;
