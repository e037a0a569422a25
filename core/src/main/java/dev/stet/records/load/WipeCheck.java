package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.records.map.AbsentFields;
import dev.stet.records.map.Mode;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.read.BadFile;
import dev.stet.records.read.RawRecord;
import dev.stet.records.store.RowMerger;
import dev.stet.records.store.StateTables;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;

/** Keeps a short row, or a file that lacks a column, from putting NULL over a stored value. */
final class WipeCheck {
  private final LoadSettings settings;
  private final SourceFile file;
  private final TableLayout layout;
  private final RowMerger stored;
  private final boolean marksRejects;
  private final AbsentFields ofWholeFile;
  private boolean searched;

  /** {@code stored} reads the rows that the file's records will replace. */
  WipeCheck(
      LoadSettings settings,
      SourceFile file,
      TableLayout layout,
      RowMerger stored,
      boolean marksRejects) {
    this.settings = settings;
    this.file = file;
    this.layout = layout;
    this.stored = stored;
    this.marksRejects = marksRejects;
    ofWholeFile = new AbsentFields(settings.mapping(), layout);
  }

  /** Fails the file, or turns the batch's short rows into rejects, if they would wipe a value. */
  void check(RowBatch batch) throws IOException, SQLException {
    if (batch.gaps.isEmpty()) {
      return;
    }
    Map<Object, Row> held = stored.find(List.copyOf(batch.gaps.keySet()));
    for (ListIterator<Row> rows = batch.rows.listIterator(); rows.hasNext(); ) {
      Row row = rows.next();
      if (rejects(row, batch, held)) {
        rows.remove();
        if (marksRejects) {
          rows.add(new Row(row.values(), Row.NO_CURSOR, 0, Row.UNKNOWN, true));
        }
      }
    }
    if (batch.provisional != null && rejects(batch.provisional, batch, held)) {
      batch.provisional = null;
    }
  }

  private boolean rejects(Row row, RowBatch batch, Map<Object, Row> held) throws IOException {
    Row old = held.get(layout.keyOf(row));
    if (settings.mapping().mode() != Mode.SNAPSHOT && !row.replaces(old)) {
      return false;
    }
    RowBatch.Gap gap = batch.gaps.get(row);
    for (int column : gap == null || old == null ? List.<Integer>of() : gap.columns()) {
      if (requireNonNull(old).values()[column] != null
          && wipes(requireNonNull(gap), column, row, batch)) {
        return true;
      }
    }
    held.put(layout.keyOf(row), row);
    return false;
  }

  /** Returns true if it has rejected the record, and false if the NULL is meant. */
  private boolean wipes(RowBatch.Gap gap, int column, Row row, RowBatch batch) throws IOException {
    String field = ofWholeFile.fieldOf(column);
    String effect =
        ", so it would put NULL over the stored %s of the key %s. If that is meant, set optional = [\"%1$s\"]"
            .formatted(field, String.join(", ", layout.keyText(row)));
    if (isLackedByFile(column)) {
      throw new BadFile("it has no field " + field + effect);
    }
    StateTables.Reject bad = gap.ofShortRow();
    if (bad == null) {
      return false;
    }
    if (!settings.rejects()) {
      throw new BadFile(bad.line(), bad.reason() + effect);
    }
    batch.rejects.add(
        new StateTables.Reject(
            bad.load(), bad.source(), bad.line(), bad.reason() + effect, bad.record()));
    return true;
  }

  /**
   * JSON often leaves out a field that is NULL. That shows if any record of the file has the field.
   */
  private boolean isLackedByFile(int column) throws IOException {
    if (!searched) {
      searched = true;
      file.search(
          settings.mapping(),
          raw -> !ofWholeFile.see(raw.names()).isEmpty() && raw.origin() == RawRecord.Origin.JSON);
    }
    return ofWholeFile.unseen().contains(column);
  }
}
