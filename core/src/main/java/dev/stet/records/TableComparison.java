package dev.stet.records;

import dev.stet.records.Reconciliation.Difference;
import dev.stet.records.Reconciliation.Kind;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.KeyChange;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.RowMerger;
import dev.stet.records.store.TableRows;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.ColumnType;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Compares the target with a scratch copy that was loaded afresh, a page of keys at a time. */
final class TableComparison {
  private static final int MAX_LISTED = 1000;

  /** Counts the rows of one side, and sums each of its integer and decimal columns. */
  private final class SideTotals {
    private final Map<String, BigDecimal> sums = new LinkedHashMap<>();
    private long rows;

    SideTotals() {
      layout.columns().stream()
          .filter(column -> !Mapping.POSITION.contains(column.name()))
          .filter(
              column -> column.type() == ColumnType.INTEGER || column.type() == ColumnType.DECIMAL)
          .forEach(column -> sums.put(column.name(), BigDecimal.ZERO));
    }

    void add(Row row) {
      rows++;
      for (int i = 0; i < row.values().length; i++) {
        Object value = row.values()[i];
        if ((value instanceof Long whole ? BigDecimal.valueOf(whole) : value)
            instanceof BigDecimal number) {
          sums.computeIfPresent(layout.columns().get(i).name(), (_, sum) -> sum.add(number));
        }
      }
    }

    /** The sums lose the zeros with which some databases pad a decimal. */
    Reconciliation.Totals totals() {
      sums.replaceAll((_, sum) -> new BigDecimal(sum.stripTrailingZeros().toPlainString()));
      return new Reconciliation.Totals(rows, Collections.unmodifiableMap(sums));
    }
  }

  private final TableLayout layout;
  private final Set<Long> goneLoads;
  private final boolean keepsExtraRows;
  private final SideTotals source;
  private final SideTotals target;
  private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
  private final List<Difference> differences = new ArrayList<>();
  private final List<KeyChange> repairs = new ArrayList<>();

  /**
   * The rows of {@code goneLoads} came from files that are gone. They count on both sides.
   *
   * @param keepsExtraRows whether a row that the source lacks is left alone, and counts on both
   *     sides
   */
  TableComparison(TableLayout layout, Set<Long> goneLoads, boolean keepsExtraRows) {
    this.keepsExtraRows = keepsExtraRows;
    this.layout = layout;
    this.goneLoads = goneLoads;
    source = new SideTotals();
    target = new SideTotals();
  }

  /**
   * Compares the tables, and on request repairs the target within the caller's transaction.
   *
   * @param live null if the target's table is missing
   */
  void run(@Nullable TableStore live, TableStore scratch, boolean repair) throws SQLException {
    if (layout.isEmpty()) {
      return;
    }
    RowMerger held = live == null ? null : live.mergerFor(layout);
    RowMerger repaired = repair ? held : null;
    if (held != null) {
      walk(held, scratch.merger(), repaired, this::compare);
    }
    walk(
        scratch.merger(),
        held,
        repaired,
        (loaded, counterpart) -> {
          if (counterpart == null) {
            compare(null, loaded);
          }
        });
  }

  /** Pairs each row and tombstone of one side with what the other side has for its key. */
  private void walk(
      RowMerger side,
      @Nullable RowMerger other,
      @Nullable RowMerger repaired,
      BiConsumer<Row, @Nullable Row> each)
      throws SQLException {
    for (TableRows table : side.tables()) {
      for (List<Row> page = table.page(null); !page.isEmpty(); page = table.page(page.getLast())) {
        Interrupts.check();
        Map<Object, Row> counterparts = other == null ? Map.of() : other.find(page);
        page.forEach(row -> each.accept(row, counterparts.get(layout.keyOf(row))));
        if (repaired != null) {
          repaired.write(repairs);
        }
        repairs.clear();
      }
    }
  }

  private void compare(@Nullable Row held, @Nullable Row loaded) {
    boolean unknown = loaded == null ? keepsExtraRows : loaded.load() == Row.UNKNOWN;
    boolean fromGoneFile = held != null && goneLoads.contains(held.load()) && held.replaces(loaded);
    Row wanted = unknown || fromGoneFile ? held : loaded;
    Row present = KeyChange.isRow(held) ? held : null;
    Row due = KeyChange.isRow(wanted) ? wanted : null;
    if (present != null) {
      target.add(present);
    }
    if (due != null) {
      source.add(due);
    }
    List<String> columns =
        present == null || due == null ? List.of() : layout.differences(present, due);
    if (present != null && (due == null || !columns.isEmpty())) {
      found(due == null ? Kind.EXTRA : Kind.DIFFERING, present, columns);
    } else if (present == null && due != null) {
      found(Kind.MISSING, due, columns);
    } else if (KeyChange.sameVersion(held, wanted)) {
      return;
    }
    repairs.add(new KeyChange(held, wanted));
  }

  private void found(Kind kind, Row row, List<String> columns) {
    if (counts.merge(kind, 1L, Long::sum) <= MAX_LISTED) {
      differences.add(new Difference(kind, layout.keyText(row), columns));
    }
  }

  long count(Kind kind) {
    return counts.getOrDefault(kind, 0L);
  }

  long sourceRows() {
    return source.rows;
  }

  long targetRows() {
    return target.rows;
  }

  /** The result, which also counts what a repair loaded before it compared. */
  Reconciliation result(RecordCounter loadedBefore, long failed, Duration time) {
    return new Reconciliation(
        source.totals(),
        target.totals(),
        count(Kind.MISSING) + loadedBefore.inserted,
        count(Kind.EXTRA) + loadedBefore.deleted,
        count(Kind.DIFFERING) + loadedBefore.updated,
        failed,
        List.copyOf(differences),
        time);
  }
}
