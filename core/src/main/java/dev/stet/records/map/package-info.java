/** Internal. Turns a source's records into a target's rows. */
@NullMarked
package dev.stet.records.map;

import org.jspecify.annotations.NullMarked;
