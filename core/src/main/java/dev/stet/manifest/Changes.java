package dev.stet.manifest;

import dev.stet.dependency.DependencySet;
import dev.stet.files.Names;
import dev.stet.recipe.Recipe;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of a manifest that is held in memory: the entries that changed since the snapshot, the
 * recipes, the sets of dependencies and the job record.
 */
final class Changes {
  /** An empty value is a removal. */
  private final NavigableMap<String, Optional<Entry>> entries = new TreeMap<>(Names.PATH_ORDER);

  private final Map<Long, Recipe> recipes = new ConcurrentHashMap<>();
  private final Map<Long, DependencySet> sets = new ConcurrentHashMap<>();
  private JobRecord job = JobRecord.NONE;
  private boolean outdated;

  void put(Entry entry) {
    entries.put(entry.key(), Optional.of(entry));
  }

  void remove(String path) {
    entries.put(path, Optional.empty());
  }

  boolean touches(String path) {
    return entries.containsKey(path);
  }

  /** The changed entry, or null if it was removed or has not changed. */
  @Nullable Entry get(String path) {
    return entries.getOrDefault(path, Optional.empty()).orElse(null);
  }

  Set<String> keys() {
    return entries.keySet();
  }

  int count() {
    return entries.size();
  }

  long bytes() {
    long bytes = 0;
    for (Optional<Entry> change : entries.values()) {
      bytes += change.isPresent() ? change.get().size() : 0;
    }
    return bytes;
  }

  /** Returns whether the recipe is new. */
  boolean add(Recipe recipe) {
    return recipes.putIfAbsent(recipe.id(), recipe) == null;
  }

  @Nullable Recipe recipe(long id) {
    return recipes.get(id);
  }

  /** Notes that a file holds what only an earlier release wrote. */
  void markOutdated() {
    outdated = true;
  }

  boolean isOutdated() {
    return outdated;
  }

  void put(DependencySet set) {
    sets.put(set.id(), set);
  }

  Map<Long, DependencySet> sets() {
    return Collections.unmodifiableMap(sets);
  }

  JobRecord job() {
    return job;
  }

  void setJob(JobRecord next) {
    job = next;
  }

  /** Merges the changes into a pass over the snapshot's entries. */
  Entries over(Entries stored) throws IOException {
    return entries.isEmpty() ? stored : new Merge(stored, entries.entrySet().iterator());
  }

  private static final class Merge implements Entries {
    private final Entries stored;
    private final Iterator<Map.Entry<String, Optional<Entry>>> changes;
    private @Nullable Entry nextStored;
    private Map.@Nullable Entry<String, Optional<Entry>> nextChange;

    Merge(Entries stored, Iterator<Map.Entry<String, Optional<Entry>>> changes) throws IOException {
      this.stored = stored;
      this.changes = changes;
      nextStored = stored.next();
      nextChange = changes.next();
    }

    @Override
    public @Nullable Entry next() throws IOException {
      while (nextChange != null
          && (nextStored == null
              || Names.PATH_ORDER.compare(nextChange.getKey(), nextStored.key()) <= 0)) {
        if (nextStored != null && nextStored.key().equals(nextChange.getKey())) {
          nextStored = stored.next();
        }
        Optional<Entry> changed = nextChange.getValue();
        nextChange = changes.hasNext() ? changes.next() : null;
        if (changed.isPresent()) {
          return changed.get();
        }
      }
      Entry entry = nextStored;
      nextStored = entry == null ? null : stored.next();
      return entry;
    }
  }
}
