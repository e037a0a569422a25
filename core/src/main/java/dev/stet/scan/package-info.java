/** Internal: globs, the sorted parallel walk, and inputs of several files. */
@NullMarked
package dev.stet.scan;

import org.jspecify.annotations.NullMarked;
