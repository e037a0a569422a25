package dev.stet.records.load;

import dev.stet.records.map.Row;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.StateTables;
import dev.stet.records.store.TableStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records that are written together. */
final class RowBatch {
  static final int MAX_RECORDS = 2048;
  static final int MAX_BYTES = 2 << 20;

  /**
   * A record that gives no value for some columns, not even an empty one.
   *
   * @param ofShortRow the record as it would be rejected, if it is a short row. It is null if no
   *     record of the file so far has had those columns.
   */
  record Gap(List<Integer> columns, StateTables.@Nullable Reject ofShortRow) {}

  final IdentityHashMap<Row, Gap> gaps = new IdentityHashMap<>();
  final List<Row> rows = new ArrayList<>(MAX_RECORDS);
  final List<StateTables.Reject> rejects = new ArrayList<>();

  /** The row of a last line that has no newline. It is merged after the others. */
  @Nullable Row provisional;

  /** How many of the rejects have no row that marks their key, though one was wanted. */
  int unidentified;

  int size() {
    return rows.size() + rejects.size() + (provisional == null ? 0 : 1);
  }

  void writeTo(TableStore store, RecordCounter counter) throws SQLException {
    if (!rows.isEmpty()) {
      store.merger().put(rows, counter);
    }
    if (provisional != null) {
      store.merger().putProvisional(provisional, counter);
    }
    for (StateTables.Reject reject : rejects) {
      store.state().keep(reject);
    }
    counter.rejected += rejects.size();
    counter.unidentified += unidentified;
  }
}
