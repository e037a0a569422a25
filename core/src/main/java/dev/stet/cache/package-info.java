/** Has this result been made before? It keeps earlier results, and what a rollback needs. */
@NullMarked
package dev.stet.cache;

import org.jspecify.annotations.NullMarked;
