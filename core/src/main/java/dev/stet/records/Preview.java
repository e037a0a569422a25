package dev.stet.records;

import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.load.SourceSample;
import dev.stet.records.map.ColumnInference;
import dev.stet.records.map.LayoutTooNarrow;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Row;
import dev.stet.records.map.RowMapper;
import dev.stet.records.map.TableLayout;
import dev.stet.records.map.ValueConverter;
import dev.stet.records.map.VersionReader;
import dev.stet.records.read.RawRecord;
import dev.stet.records.value.BadRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows the first rows of a job that has loaded nothing yet. */
final class Preview {
  private static final int ROWS_SHOWN = 5;

  /** So many records decide the types of a job without columns. */
  private static final int RECORDS_READ = 100;

  private Preview() {}

  static void show(RecordJob job, RecordListener listener) {
    SourceSample sample = new SourceSample(job.source, job.mapping, RECORDS_READ);
    sample.problems().stream().findFirst().ifPresent(listener::warning);
    if (sample.records().isEmpty()) {
      return;
    }
    if (job.mapping.followsSource() && job.source instanceof SourceQuery) {
      listener.preview(
          sample.records().getFirst().names(),
          sample.records().stream()
              .limit(ROWS_SHOWN)
              .map(raw -> shown(raw.values(), raw.values().length))
              .toList());
      return;
    }
    TableLayout layout =
        job.mapping.columns().isEmpty() ? inferred(job, sample) : job.mapping.declared();
    List<String> columns =
        layout.names().stream().filter(name -> !Mapping.POSITION.contains(name)).toList();
    RowMapper mapper = mapper(job, layout);
    List<List<String>> rows = new ArrayList<>();
    for (RawRecord raw : sample.records()) {
      try {
        Row row = mapper.map(raw, Row.CURRENT);
        if (!row.deleted() && rows.size() < ROWS_SHOWN) {
          rows.add(shown(row.values(), columns.size()));
        }
      } catch (BadRecord | LayoutTooNarrow e) {
        listener.warning("one of the first records is bad: " + e.getMessage());
        break;
      }
    }
    if (!rows.isEmpty()) {
      listener.preview(columns, List.copyOf(rows));
    }
  }

  private static TableLayout inferred(RecordJob job, SourceSample sample) {
    RowMapper mapper = mapper(job, TableLayout.NONE);
    ColumnInference inference = mapper.inference();
    for (RawRecord raw : sample.records()) {
      try {
        mapper.learn(raw, inference);
      } catch (BadRecord e) {
        break; // Mapping it will say why.
      }
    }
    return inference.layout();
  }

  private static RowMapper mapper(RecordJob job, TableLayout layout) {
    return new RowMapper(
        job.mapping,
        layout,
        job.target.dialect(),
        new VersionReader(job.mapping, null, new HashSet<>()));
  }

  private static List<String> shown(@Nullable Object[] values, int count) {
    return Arrays.stream(values, 0, count)
        .map(value -> value == null ? "NULL" : ValueConverter.text(value))
        .toList();
  }
}
