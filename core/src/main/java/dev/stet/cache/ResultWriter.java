package dev.stet.cache;

import dev.stet.dependency.Coverage;
import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencySet;
import dev.stet.dependency.ResultOrigin;
import dev.stet.manifest.Entry;
import dev.stet.report.Result;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Makes the records by which one cache can serve the results of one step. It is thread-safe. */
final class ResultWriter {
  private final CacheKeys keys;
  private final CacheRecords records;
  private final Map<Long, DependencySet> sets;
  private final CacheRecords.Conversion conversion;

  /**
   * The name in the cache of each set of the manifest. It is empty for one that cannot be stored.
   */
  private final Map<Long, Optional<String>> setNames = new ConcurrentHashMap<>();

  ResultWriter(
      Settings job,
      CacheRecords records,
      Map<Long, DependencySet> sets,
      CacheRecords.Conversion conversion) {
    this.records = records;
    this.sets = sets;
    this.conversion = conversion;
    keys = new CacheKeys(job);
  }

  /** Returns null unless a whole trace shows what the entry's outputs came from. */
  @Nullable CachedResult describe(Entry entry, List<CachedFile> files, ResultOrigin origin)
      throws IOException {
    Entry.Made made = entry.made();
    if (made == null
        || entry.status() != Entry.Status.DONE
        || entry.forced()
        || made.result() == Result.ADOPTED
        || made.dependencies().coverage() != Coverage.FULL) {
      return null;
    }
    List<Dependency> own = conversion.of(made.dependencies().own());
    String set = own == null ? null : nameOfSet(made.dependencies().shared()).orElse(null);
    return own == null || set == null
        ? null
        : CachedResult.of(entry, files)
            .servedFor(
                keys.of(made.recipe(), made.ignored(), entry.key(), made.output(), made.reading()),
                CacheKeys.outline(made.recipe(), made.reading().stamp()),
                own,
                set,
                origin);
  }

  private Optional<String> nameOfSet(long id) throws IOException {
    Optional<String> name = setNames.get(id);
    if (name == null) {
      List<Dependency> facts =
          id == 0 || sets.containsKey(id) ? conversion.of(DependencySet.membersOf(id, sets)) : null;
      name = facts == null ? Optional.empty() : Optional.of(records.putSet(facts));
      setNames.put(id, name);
    }
    return name;
  }
}
