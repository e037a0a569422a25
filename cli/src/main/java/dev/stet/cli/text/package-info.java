/** The standard streams, and how names and amounts are written to them. */
@NullMarked
package dev.stet.cli.text;

import org.jspecify.annotations.NullMarked;
