package dev.stet.records.load;

import dev.stet.records.sql.DatabaseUrl;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What is read from a database.
 *
 * @param table its name, if there is no {@code sql}
 * @param overlap a {@code Duration} or a {@code Long}, if the job states one
 * @param since the value of {@code --since}, as the user wrote it
 */
public record SourceQuery(
    DatabaseUrl address,
    @Nullable String table,
    @Nullable String sql,
    @Nullable Object overlap,
    @Nullable String since)
    implements SourceLocation {
  public String name() {
    return Objects.requireNonNullElse(table, "the query");
  }

  @Override
  public List<Path> files() {
    Path file = address.file();
    return file == null ? List.of() : List.of(file);
  }
}
