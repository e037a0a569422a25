/** Internal: all that is stored. Entries, journal, snapshot, lock, logs and run history. */
@NullMarked
package dev.stet.manifest;

import org.jspecify.annotations.NullMarked;
