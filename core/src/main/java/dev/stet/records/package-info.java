/**
 * Record jobs: keep a database table in step with files or with another table. Start at {@link
 * dev.stet.records.Records}.
 */
@NullMarked
package dev.stet.records;

import org.jspecify.annotations.NullMarked;
