package dev.stet.records.load;

import dev.stet.files.Names;
import dev.stet.records.load.FileMatches.FileMatch;
import dev.stet.records.load.FileSelection.RotatedCopy;
import dev.stet.records.map.Mode;
import dev.stet.records.read.BadFile;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.Accepted;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Deals with the loaded files whose content is no longer there: removed, rotated or rewritten. */
final class GoneFiles {
  private final LoadSettings settings;
  private final TableStore store;
  private final FileMatches matches;
  private final boolean mayDelete;

  /** The latest gone file of each name, since a new file under that name overwrites it. */
  private final Map<String, LoadedFile> byPath = new HashMap<>();

  /** Why the end of each of these logs would be lost, by their names. */
  private final Map<String, String> lostEnds = new TreeMap<>(Names.PATH_ORDER);

  GoneFiles(LoadSettings settings, TableStore store, FileMatches matches, boolean mayDelete) {
    this.settings = settings;
    this.store = store;
    this.matches = matches;
    this.mayDelete = mayDelete;
  }

  /**
   * Records within a transaction which files have gone or moved. A rewritten file stays on record
   * as it was until its new content is loaded, so that a failure or the guard changes nothing.
   */
  void recordMoves() throws SQLException {
    for (LoadedFile gone : matches.gone()) {
      if (gone.state() != LoadedFile.State.OVERWRITTEN) {
        byPath.put(gone.path(), gone);
      }
      Optional<RotatedCopy> lostEnd =
          matches.rotatedCopy(gone).filter(copy -> copy.grew() && !acceptsLostEnds());
      if (lostEnd.isPresent()) {
        lostEnds.put(
            gone.path(),
            "it grew, and was then rotated to %s, which from does not match, so its end was never loaded. Let from match rotated files too, or set %s"
                .formatted(lostEnd.get().path(), Accepted.LOST_LOG_ENDS.setting()));
      } else if (!matches.isRewritten(gone)) {
        store.state().markGone(List.of(gone));
      }
    }
    for (FileMatch match : matches.all()) {
      LoadedFile known = match.known();
      // A file that has also grown moves when it is loaded, so that a kill cannot change the order.
      if (known != null && match.isLoaded()) {
        LoadedFile now =
            known.at(match.file().path(), LoadedFile.State.PRESENT).withTag(match.file().tag());
        if (!now.equals(known)) {
          store.state().save(now);
          retire(now.path());
        }
      }
    }
  }

  /** The logs that fail, since their ends were rotated away. Their successors must wait. */
  Map<String, String> lostEnds() {
    return lostEnds;
  }

  /** Records that the gone file of this name, if there is one, can no longer come back under it. */
  void retire(String path) throws SQLException {
    LoadedFile replaced = byPath.get(path);
    if (replaced != null) {
      store.state().save(replaced.at(path, LoadedFile.State.OVERWRITTEN));
      if (replaced.hasProvisionalRow()) {
        store.merger().confirm(replaced.loads().getLast().number());
      }
    }
  }

  /**
   * Deletes the rows that a rewritten file replaces. Returns them if the guard must compare them
   * with the new ones.
   */
  @Nullable KeptRecords deleteReplaced(FileMatch match, RecordCounter counter) throws SQLException {
    LoadedFile old = rewrittenBy(match);
    if (old == null || settings.mapping().mode() != Mode.APPEND || store.layout().isEmpty()) {
      return null;
    }
    KeptRecords kept = mayDelete ? null : new KeptRecords(store, old);
    counter.deleted += store.deleteRowsOf(old);
    return kept;
  }

  /** A file that used to grow, and now lacks most of its records, is a log that was begun anew. */
  void checkEndOfLog(FileMatch match, RecordCounter counter) throws BadFile {
    LoadedFile old = rewrittenBy(match);
    if (old != null
        && settings.mapping().mode() == Mode.MERGE
        && !acceptsLostEnds()
        && (old.notes().contains(LoadedFile.GROWN) || !old.waiting().isEmpty())
        && counter.unchanged < old.resume().lines() / 2) {
      throw new BadFile(
          "it had been growing, and has been replaced. If it was rotated, what it gained after the last run was never loaded: let from match rotated files too. If it is meant to be emptied or rewritten, set on-rewrite = \"add\"");
    }
  }

  /** The file that this one has rewritten, unless the job takes every rewrite for a new file. */
  private @Nullable LoadedFile rewrittenBy(FileMatch match) {
    LoadedFile old = byPath.get(match.file().path());
    return old != null
            && match.known() == null
            && matches.isRewritten(old)
            && !settings.addsRewrites()
        ? old
        : null;
  }

  private boolean acceptsLostEnds() {
    return mayDelete || settings.mapping().accepts(Accepted.LOST_LOG_ENDS);
  }
}
