/** What a command accepts: parsing, help, completion and man pages. */
@NullMarked
package dev.stet.cli.flags;

import org.jspecify.annotations.NullMarked;
