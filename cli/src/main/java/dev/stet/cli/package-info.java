/** The commands of the stet program, each a thin client of the API. */
@NullMarked
package dev.stet.cli;

import org.jspecify.annotations.NullMarked;
