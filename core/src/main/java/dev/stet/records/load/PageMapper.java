package dev.stet.records.load;

import dev.stet.records.load.TableLoader.Page;
import dev.stet.records.map.ColumnInference;
import dev.stet.records.map.LayoutTooNarrow;
import dev.stet.records.map.Row;
import dev.stet.records.map.RowMapper;
import dev.stet.records.map.VersionReader;
import dev.stet.records.read.RawRecord;
import dev.stet.records.store.StateTables;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.JsonValues;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns the pages of one reading of a database into rows.
 *
 * <p>The reading thread maps pages until one fails or needs new columns. From that page on the
 * writing thread does, since only it may change the table. So they never map at the same time.
 */
final class PageMapper {
  private final LoadSettings settings;
  private final SourceTable source;
  private final TableStore store;
  private final boolean marksRejects;
  private final VersionReader versions;
  private RowMapper mapper;
  private boolean mapsAhead;

  PageMapper(LoadSettings settings, SourceTable source, TableStore store, boolean marksRejects) {
    this.settings = settings;
    this.source = source;
    this.store = store;
    this.marksRejects = marksRejects;
    versions = new VersionReader(settings.mapping(), source.cursorType(), new HashSet<>());
    mapper = settings.mapper(store, versions);
    // A user's function stays on the caller's thread.
    mapsAhead = settings.mapping().function() == null;
  }

  /** For the reading thread. */
  Page mapAhead(Page page) {
    try {
      return mapsAhead ? page.with(map(page.records())) : page;
    } catch (BadRecord | LayoutTooNarrow leftToTheWriter) {
      mapsAhead = false;
      return page;
    }
  }

  /** For the writing thread. It adds to the table the columns that the page needs. */
  RowBatch rowsOf(Page page) throws SQLException {
    RowBatch mapped = page.rows();
    try {
      return mapped == null ? map(page.records()) : mapped;
    } catch (LayoutTooNarrow e) {
      grow(page.records());
      return map(page.records());
    }
  }

  private RowBatch map(List<RawRecord> page) {
    RowBatch batch = new RowBatch();
    for (RawRecord raw : page) {
      try {
        batch.rows.add(mapper.map(raw, Row.CURRENT));
      } catch (BadRecord e) {
        failUnlessRejecting(raw, e);
        batch.rejects.add(
            new StateTables.Reject(
                Row.CURRENT, source.name(), 0, e.reason(), JsonValues.write(raw.fields())));
        Row mark = marksRejects ? mapper.unknownRow(raw) : null;
        if (mark != null) {
          batch.rows.add(mark);
        }
      }
    }
    return batch;
  }

  private void grow(List<RawRecord> page) throws SQLException {
    ColumnInference inference = mapper.inference();
    for (RawRecord raw : page) {
      try {
        mapper.learn(raw, inference);
      } catch (BadRecord e) {
        failUnlessRejecting(raw, e);
      }
    }
    try {
      store.grow(inference.layout());
    } finally {
      mapper = settings.mapper(store, versions);
    }
  }

  private void failUnlessRejecting(RawRecord raw, BadRecord error) {
    if (!settings.rejects() || error.spoilsFile()) {
      Set<String> key =
          settings.mapping().keyFields().stream().map(RawRecord::fold).collect(Collectors.toSet());
      Map<String, @Nullable Object> fields = raw.fields();
      fields.keySet().removeIf(name -> !key.contains(RawRecord.fold(name)));
      throw new BadRecord(
          "the row " + JsonValues.write(fields) + ", " + error.reason() + error.adviceToReject());
    }
  }
}
