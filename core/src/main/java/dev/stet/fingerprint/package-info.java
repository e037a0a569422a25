/** Internal: digests and stamps of files. */
@NullMarked
package dev.stet.fingerprint;

import org.jspecify.annotations.NullMarked;
