/** The benchmark of large caches. It is in the cache's package to reach the classes there. */
@NullMarked
package dev.stet.cache;

import org.jspecify.annotations.NullMarked;
