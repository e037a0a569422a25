/** Internal. Reads numbers, times and JSON from text, exactly or not at all. */
@NullMarked
package dev.stet.records.value;

import org.jspecify.annotations.NullMarked;
