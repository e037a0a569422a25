/** Internal. Cuts JSON Lines, CSV and TSV files into records, however they were saved. */
@NullMarked
package dev.stet.records.read;

import org.jspecify.annotations.NullMarked;
