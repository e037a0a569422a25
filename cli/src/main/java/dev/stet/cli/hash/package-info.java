/** Lists of digests, in the layout of b2sum. */
@NullMarked
package dev.stet.cli.hash;

import org.jspecify.annotations.NullMarked;
