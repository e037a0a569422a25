/** Internal. Finds what is new in files or in a database, and loads it into a store. */
@NullMarked
package dev.stet.records.load;

import org.jspecify.annotations.NullMarked;
