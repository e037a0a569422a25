/** Internal. Connections, and all in which SQLite, PostgreSQL and MariaDB differ. */
@NullMarked
package dev.stet.records.sql;

import org.jspecify.annotations.NullMarked;
