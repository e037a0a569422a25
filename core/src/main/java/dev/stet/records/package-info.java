/**
 * Record jobs: keep a database table in step with files or with another table. Start at {@link
 * dev.stet.records.Records}.
 *
 * <p>This package is API. Its subpackages are internal, even where a class is public. Its records
 * may gain components and its enums constants, so use accessors, and give a switch a default.
 */
@NullMarked
package dev.stet.records;

import org.jspecify.annotations.NullMarked;
