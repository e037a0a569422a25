package dev.stet.records.load;

import dev.stet.files.Causes;
import dev.stet.records.load.SourceLocation.SourceFiles;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Mode;
import dev.stet.records.read.RawRecord;
import dev.stet.records.read.RecordReader;
import dev.stet.records.read.ResumePoint;
import dev.stet.records.value.BadRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The first records of a source, from which to show or to suggest how it is loaded. */
public final class SourceSample {
  private static final int MAX_FILES = 20;

  private final List<RawRecord> records = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private final Mapping mapping;
  private final int limit;
  private long bytes;
  private boolean hasTotals;

  public SourceSample(SourceLocation source, Mapping mapping, int limit) {
    this.mapping = mapping;
    this.limit = limit;
    switch (source) {
      case SourceFiles files -> {
        try (FileSelection selection = files.open()) {
          read(selection);
        }
      }
      case SourceQuery query -> read(query);
    }
  }

  private void read(SourceQuery query) {
    try (SourceTable table = new SourceTable(query, mapping);
        SourceTable.Rows rows = table.first(limit)) {
      for (RawRecord raw = rows.next(); raw != null && wantsMore(); raw = rows.next()) {
        add(raw);
      }
    }
  }

  private void read(FileSelection files) {
    List<String> names = files.list(mapping, List.of(), _ -> {}).names();
    List<String> read =
        mapping.mode() == Mode.SNAPSHOT
            ? names.reversed().stream().limit(1).toList()
            : names.stream().limit(MAX_FILES).toList();
    for (int i = 0; i < read.size() && wantsMore(); i++) {
      try {
        read(read.get(i), files.content(read.get(i)));
      } catch (IOException e) {
        problems.add(read.get(i) + ": " + Causes.of(e));
      }
    }
  }

  private void read(String name, Path file) throws IOException {
    try (RecordReader reader =
        RecordReader.open(
            file, Files.size(file), ResumePoint.START, mapping.needed(), mapping.format())) {
      while (wantsMore() && reader.next()) {
        if (reader.looksLikeTotals() && reader.mayBeFooter()) {
          hasTotals = true;
          break;
        }
        try {
          add(mapping.clearNulls(reader.parse()));
        } catch (BadRecord e) {
          problems.add(name + ": " + reader.fault(e.reason()).getMessage());
        }
      }
    }
  }

  private void add(RawRecord raw) {
    records.add(raw);
    bytes += TableLoader.size(raw);
  }

  private boolean wantsMore() {
    return records.size() + problems.size() < limit && bytes < RowBatch.MAX_BYTES;
  }

  public List<RawRecord> records() {
    return records;
  }

  /** Why records or files are missing from it. */
  public List<String> problems() {
    return problems;
  }

  /** Whether a file ends in a row of totals, which was left out. */
  public boolean hasTotals() {
    return hasTotals;
  }
}
