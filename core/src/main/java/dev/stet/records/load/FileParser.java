package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.records.map.AbsentFields;
import dev.stet.records.map.ColumnInference;
import dev.stet.records.map.FieldCensus;
import dev.stet.records.map.Mode;
import dev.stet.records.map.Row;
import dev.stet.records.map.RowMapper;
import dev.stet.records.map.TableLayout;
import dev.stet.records.map.VersionReader;
import dev.stet.records.read.BadFile;
import dev.stet.records.read.RawRecord;
import dev.stet.records.read.RecordReader;
import dev.stet.records.read.ResumePoint;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.LoadedFile.Load;
import dev.stet.records.store.RowMerger;
import dev.stet.records.store.StateTables;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.BadRecord;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses one file into batches of rows.
 *
 * <p>Each row gets the number of the load that first brought it. So ties between versions come out
 * the same, whenever and in whatever order files are read again.
 */
final class FileParser implements Closeable {
  private final LoadSettings settings;
  private final SourceFile file;
  private final RecordReader reader;
  private final RowMapper mapper;
  private final FieldCensus census;
  private final AbsentFields absent;
  private final boolean ended;
  private final List<Load> loads = new ArrayList<>();
  private final long newFrom;
  private final long oldProvisionalEnd;
  private long lastLoad;
  private int current;
  private boolean peeked;
  private boolean inNewPart;
  private long provisionalEnd;
  private long read;
  private String waiting = "";
  private long shortRows;
  private long firstShortLine;

  /**
   * One reading of a file.
   *
   * @param whole whether it starts at the first byte, and not where the loading of the known file
   *     ended
   * @param ended whether the file has stopped changing, so that its last line waits no longer
   * @param place the number of a load that was set aside for this file, or 0
   */
  record Reading(FileMatches.FileMatch match, boolean whole, boolean ended, long place) {}

  FileParser(
      LoadSettings settings,
      Reading reading,
      TableStore store,
      VersionReader versions,
      FieldCensus census,
      long lastLoad)
      throws IOException {
    LoadedFile known = reading.match.known();
    this.census = census;
    this.settings = settings;
    this.lastLoad = lastLoad;
    file = reading.match.file();
    ended = reading.ended || settings.mapping().mode() == Mode.SNAPSHOT;
    mapper = settings.mapper(store, versions);
    absent = new AbsentFields(settings.mapping(), store.layout());
    newFrom = known == null ? 0 : known.resume().offset();
    oldProvisionalEnd = known == null ? 0 : known.provisionalEnd();
    inNewPart = known == null;
    loads.addAll(
        known != null
            ? known.loads()
            : List.of(new Load(reading.place > 0 ? reading.place : ++this.lastLoad, 0)));
    reader =
        file.open(
            settings.mapping(),
            known == null || reading.whole ? ResumePoint.START : known.resume());
  }

  /** A fault of the header is the file's, whatever {@code on-error} says. */
  void checkHeader() throws BadFile {
    if (ended && reader.headerProblem().isPresent()) {
      throw new BadFile(reader.headerProblem().get());
    }
    RecordReader.Header header = reader.header().orElse(null);
    try {
      mapper.checkHeader(header == null ? List.of() : header.names());
    } catch (BadRecord e) {
      throw new BadFile(requireNonNull(header).line(), "in the header, " + e.reason());
    }
  }

  /** The table's columns that the file's header lacks. It is empty if the file has no header. */
  Optional<List<String>> lackingColumns() {
    return reader
        .header()
        .map(header -> absent.see(header.names()).stream().map(absent::fieldOf).toList());
  }

  /** Reads the last loaded line again: it confirms its row, or takes it back if the line grew. */
  void revisitProvisional(RowMerger merger) throws IOException, SQLException {
    long load = loads.getLast().number();
    peeked = reader.next();
    if (!peeked || !isOldProvisional()) {
      merger.takeBack(load);
      return;
    }
    peeked = false;
    if (reader.isTerminated()) {
      merger.confirm(load);
    } else {
      provisionalEnd = oldProvisionalEnd;
    }
  }

  private boolean isOldProvisional() {
    return reader.start() == newFrom && reader.end() == oldProvisionalEnd;
  }

  /**
   * With {@code marksRejects}, the key of a rejected record is marked, so that a comparison skips
   * it.
   */
  RowBatch next(boolean marksRejects) throws IOException {
    RowBatch batch = new RowBatch();
    long began = -1;
    while (batch.size() < RowBatch.MAX_RECORDS && (peeked || reader.next())) {
      peeked = false;
      began = began < 0 ? reader.start() : began;
      take(batch, marksRejects);
      if (reader.end() - began > RowBatch.MAX_BYTES) {
        break;
      }
    }
    return batch;
  }

  private void take(RowBatch batch, boolean marksRejects) throws IOException {
    RawRecord raw = null;
    long id = loads.getFirst().number();
    try {
      raw = parse();
      census.count(raw);
      if (isWhole()) {
        batch.rows.add(withGap(mapper.map(raw, load(), id, reader.line()), raw, batch));
      } else {
        boolean old = isOldProvisional();
        batch.provisional =
            withGap(
                mapper.map(raw, old ? loads.getLast().number() : lastLoad + 1, id, reader.line()),
                raw,
                batch);
        provisionalEnd = reader.end();
        if (!old) {
          loads.add(new Load(++lastLoad, reader.start()));
        }
      }
    } catch (BadRecord e) {
      String reason = explained(e);
      if (mayWait(e, raw)) {
        waiting = String.valueOf(reader.fault(reason).getMessage());
        return;
      }
      if (!settings.rejects() || e.spoilsFile()) {
        read++;
        throw reader.fault(reason + e.adviceToReject());
      }
      // The file's first load identifies it, so a last line that is read again is kept once.
      batch.rejects.add(
          new StateTables.Reject(id, file.path(), reader.line(), reason, reader.text()));
      Row mark = marksRejects && raw != null ? mapper.unknownRow(raw) : null;
      if (mark != null) {
        batch.rows.add(mark);
      } else if (marksRejects) {
        batch.unidentified++;
      }
    }
    read++;
  }

  /** Notes the columns for which the record gives no value, and returns its row. */
  private Row withGap(Row row, RawRecord raw, RowBatch batch) {
    List<Integer> columns = absent.see(raw.names());
    StateTables.Reject ofShortRow = null;
    if (reader.isShort()) {
      columns =
          Stream.concat(columns.stream(), absent.beyond(raw.names(), reader.cells(), row).stream())
              .distinct()
              .toList();
      ofShortRow =
          new StateTables.Reject(
              loads.getFirst().number(), file.path(), reader.line(), shortness(raw), reader.text());
      firstShortLine = shortRows == 0 ? reader.line() : firstShortLine;
      shortRows += columns.isEmpty() ? 0 : 1;
    }
    if (!columns.isEmpty() && !row.deleted()) {
      batch.gaps.put(row, new RowBatch.Gap(columns, ofShortRow));
    }
    return row;
  }

  private String shortness(RawRecord raw) {
    return "the row has " + reader.cells() + " cells, and the header " + raw.names().size();
  }

  private RawRecord parse() throws IOException {
    RawRecord raw = reader.parse();
    if (reader.isShort() && !reader.isTerminated() && !ended) {
      throw new BadRecord(shortness(raw));
    }
    if (reader.looksLikeTotals() && reader.mayBeFooter()) {
      throw BadRecord.of(
          reader.text(), "looks like a row of totals. If it is a record, set footer = 0");
    }
    return settings.mapping().clearNulls(raw);
  }

  private String explained(BadRecord error) throws IOException {
    return error.reason()
        + (error.mayBeLeftOut() && reader.mayBeFooter()
            ? ". If this last row is not a record, leave it out with footer = 1"
            : "");
  }

  /** Whether the record is sure to be complete. An export is never appended to. */
  private boolean isWhole() {
    return reader.isTerminated() || settings.mapping().mode() == Mode.SNAPSHOT;
  }

  /** Whether a bad record may only be a last line that is still being written. */
  private boolean mayWait(BadRecord error, @Nullable RawRecord parsed) {
    return !isWhole()
        && !ended
        && !error.spoilsFile()
        && !(parsed != null && reader.hasEndMarker());
  }

  /** The number of the load that the current record belongs to. */
  private long load() {
    if (reader.start() < newFrom || isOldProvisional()) {
      while (current + 1 < loads.size() && loads.get(current + 1).offset() <= reader.start()) {
        current++;
      }
      return loads.get(current).number();
    }
    // If no other file was loaded since this file's last load, that load simply continues.
    if (!inNewPart && loads.getLast().number() != lastLoad) {
      loads.add(new Load(++lastLoad, reader.start()));
    }
    inNewPart = true;
    return loads.getLast().number();
  }

  /** Reads the rest of the file only to find the columns that its records need. */
  TableLayout learn() throws IOException {
    ColumnInference inference = mapper.inference();
    while (reader.next()) {
      Interrupts.check();
      RawRecord raw = null;
      try {
        raw = parse();
        mapper.learn(raw, inference);
      } catch (BadRecord e) {
        if (!settings.rejects() && !mayWait(e, raw)) {
          throw reader.fault(explained(e) + e.adviceToReject());
        }
      }
    }
    return inference.layout();
  }

  long read() {
    return read;
  }

  Optional<String> warningOfShortRows() {
    return shortRows == 0
        ? Optional.empty()
        : Optional.of(
            "%s: line %d%s has fewer cells than the header. The last fields were read as NULL."
                .formatted(
                    file.path(),
                    firstShortLine,
                    shortRows > 1 ? ", like " + (shortRows - 1) + " more," : ""));
  }

  long lastLoad() {
    return lastLoad;
  }

  /** The entry for the checkpoint. Call it after the last batch. */
  LoadedFile loadedFile(Set<String> ofColumns) throws IOException {
    Set<String> notes = new HashSet<>(ofColumns);
    if (settings.mapping().mode() == Mode.SNAPSHOT) {
      notes.add(reader.endsInMidLine() ? LoadedFile.ENDS_IN_MID_LINE : LoadedFile.ENDS_WHOLE);
    }
    return new LoadedFile(
            loads.getFirst().number(),
            file.path(),
            LoadedFile.State.PRESENT,
            file.digest(),
            file.length(),
            reader.resume(),
            List.copyOf(loads),
            provisionalEnd,
            reader.headerProblem().orElse(waiting),
            Set.copyOf(notes))
        .withTag(file.tag());
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
