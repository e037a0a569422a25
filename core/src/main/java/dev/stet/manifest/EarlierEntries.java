package dev.stet.manifest;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencySet;
import dev.stet.recipe.Recipe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Entries as they were before a run, with the recipes and dependencies that they refer to. A
 * compaction drops those from the manifest. One thread uses it.
 */
public final class EarlierEntries {
  private final Changes known = new Changes();
  private final Set<String> keys = new HashSet<>();
  private final Set<Long> setIds = new HashSet<>();
  private final Packer unwritten = new Packer();

  /** Notes an entry of this manifest for {@link #take}, unless its key has been noted. */
  public void add(Entry entry, Manifest from) {
    if (!keys.add(entry.key())) {
      return;
    }
    if (entry.made() != null) {
      from.recipe(entry.made().recipe())
          .filter(known::add)
          .ifPresent(recipe -> Format2.write(unwritten, recipe));
      addSets(entry.dependencies().shared(), from.dependencySets());
      addTexts(entry.dependencies().own(), from.dependencySets());
    }
    Format2.write(unwritten, entry);
  }

  /** The records that were added since the last call. */
  public byte[] take() {
    return unwritten.take();
  }

  /** Takes in what {@link #take} gave, which was stored in this file. */
  public void read(Path file, byte[] records) {
    Format2.replay(file, new Unpacker(records), known);
  }

  /** The entries that were read, in path order. An item that had none has a waiting one. */
  public List<Entry> entries() {
    return known.keys().stream().map(key -> requireNonNull(known.get(key))).toList();
  }

  /** Gives a manifest what these entries refer to, as far as it lacks that. */
  public void putReferencesInto(Manifest manifest) throws IOException {
    for (DependencySet set : known.sets().values()) {
      if (!manifest.dependencySets().containsKey(set.id())) {
        manifest.put(set);
      }
    }
    for (Entry entry : entries()) {
      Recipe recipe = entry.made() == null ? null : known.recipe(entry.made().recipe());
      if (recipe != null) {
        manifest.put(recipe);
      }
    }
  }

  private void addSets(long id, Map<Long, DependencySet> sets) {
    for (DependencySet set = sets.get(id);
        set != null && setIds.add(set.id());
        set = sets.get(set.parent())) {
      Format2.write(unwritten, set);
      addTexts(set.members(), sets);
    }
  }

  private void addTexts(List<Dependency> facts, Map<Long, DependencySet> sets) {
    for (Dependency fact : facts) {
      if (fact.isList()) {
        addSets(DependencySet.idOfTexts(fact), sets);
      }
    }
  }
}
