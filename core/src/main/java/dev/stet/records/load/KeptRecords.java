package dev.stet.records.load;

import dev.stet.plan.GuardLimit;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.TableRows;
import dev.stet.records.store.TableStore;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Counts how many rows of a file in an appended table its new content lacks. Rows are compared by
 * their values. Of a very large file a fair sample is compared, so that memory is bounded.
 */
final class KeptRecords {
  private static final int MOST_COMPARED = 1 << 16;
  private static final GuardLimit GUARD = new GuardLimit(0.5);

  private final TableLayout layout;

  /** How often each row of the sample is still to come, by its hash. */
  private final Map<Long, Long> missing = new HashMap<>();

  /** The sample holds the hashes that have none of these bits. */
  private long outsideSample;

  private final long sampled;
  private long rows;

  KeptRecords(TableStore store, LoadedFile old) throws SQLException {
    layout = store.layout();
    int[] position = layout.keyIndexes();
    Object[] start = new Object[layout.columns().size()];
    start[position[0]] = old.id();
    start[position[1]] = 0L;
    TableRows table = store.merger().tables().getFirst();
    List<Row> page = table.page(new Row(start, Row.NO_CURSOR, 0, 0, false));
    while (!page.isEmpty()) {
      Interrupts.check();
      List<Row> own =
          page.stream()
              .filter(row -> start[position[0]].equals(row.values()[position[0]]))
              .toList();
      own.forEach(this::addOld);
      page = own.size() < page.size() ? List.of() : table.page(page.getLast());
    }
    sampled = stillMissing();
  }

  private void addOld(Row row) {
    rows++;
    long hash = hashOf(row);
    if ((hash & outsideSample) == 0) {
      missing.merge(hash, 1L, Long::sum);
    }
    if (missing.size() > MOST_COMPARED) {
      outsideSample = outsideSample << 1 | 1;
      missing.keySet().removeIf(each -> (each & outsideSample) != 0);
    }
  }

  /** Takes note of rows of the new content. */
  void see(RowBatch batch) {
    for (Row row :
        Stream.concat(batch.rows.stream(), Stream.ofNullable(batch.provisional)).toList()) {
      missing.computeIfPresent(hashOf(row), (_, count) -> count == 1 ? null : count - 1);
    }
  }

  /** What to tell the user, if so much is lost that the guard asks. */
  Optional<String> objection(String path) {
    long lost = sampled == 0 ? 0 : Math.round((double) rows * stillMissing() / sampled);
    return GUARD.tooManyGone(lost, rows)
        ? Optional.of(
            ("%s has been rewritten, and no longer has %s%d of the %d records that were loaded from it. It was not loaded, since that would delete their rows.\n"
                    + "If it replaces them, add --allow-deletes. If it holds new records, as a daily file or an emptied log does, set on-rewrite = \"add\".")
                .formatted(path, outsideSample == 0 ? "" : "about ", lost, rows))
        : Optional.empty();
  }

  private long stillMissing() {
    return missing.values().stream().mapToLong(Long::longValue).sum();
  }

  /** A database may spell a decimal or JSON otherwise than the file does. */
  private long hashOf(Row row) {
    long hash = 0;
    for (int column = 0; column < row.values().length; column++) {
      Object value = row.values()[column];
      if (value != null && !layout.isKey(column)) {
        hash = mix(hash, Character.MAX_VALUE + 1 + column);
        String text = layout.columns().get(column).type().canonical(value);
        for (int i = 0; i < text.length(); i++) {
          hash = mix(hash, text.charAt(i));
        }
      }
    }
    return hash;
  }

  private static long mix(long hash, int next) {
    long mixed = (hash + next) * 0x9E3779B97F4A7C15L;
    return mixed ^ mixed >>> 32;
  }
}
