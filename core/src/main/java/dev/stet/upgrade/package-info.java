/** Internal: converts the records of earlier releases, so that no other package knows them. */
@NullMarked
package dev.stet.upgrade;

import org.jspecify.annotations.NullMarked;
