/** A job's settings, from its job file and from flags. */
@NullMarked
package dev.stet.cli.settings;

import org.jspecify.annotations.NullMarked;
