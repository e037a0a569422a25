/** Internal. All that a record job keeps in its target: rows, tombstones and the checkpoint. */
@NullMarked
package dev.stet.records.store;

import org.jspecify.annotations.NullMarked;
