package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The endings of names that a trial has shown to make no difference in a folder, such as that of a
 * nightly log. The proof holds for one recipe, and until a script is edited.
 */
final class HarmlessEndings {
  private final DependencyPaths paths;
  private final Digest recipe;
  private final Set<Dependency> endings = ConcurrentHashMap.newKeySet();
  private Set<Dependency> stored;

  HarmlessEndings(DependencyPaths paths, long recipe, Map<Long, DependencySet> sets) {
    this.paths = paths;
    this.recipe = new Digest(recipe, 0, 0, 0);
    stored = new HashSet<>(DependencySet.membersOf(DependencySet.HARMLESS, sets));
    stored.stream().filter(each -> each.value().equals(this.recipe)).forEach(endings::add);
  }

  /** Whether the ending of these names is harmless for an item that reads no file with it. */
  boolean covers(Change doubt) {
    return !doubt.ending.isEmpty() && endings.contains(factFor(doubt));
  }

  boolean hasEnding(Dependency file, Change doubt) {
    return file.isContent()
        && file.name().endsWith(doubt.ending)
        && Names.folder(paths.path(file.name())).equals(paths.path(doubt.folder()));
  }

  void add(Change doubt) {
    if (!doubt.ending.isEmpty()) {
      endings.add(factFor(doubt));
    }
  }

  void forget() {
    endings.clear();
  }

  /** Returns null if they are as stored. */
  @Nullable DependencySet toStore() {
    if (endings.equals(stored)) {
      return null;
    }
    stored = Set.copyOf(endings);
    return new DependencySet(DependencySet.HARMLESS, 0, List.copyOf(stored));
  }

  private Dependency factFor(Change doubt) {
    return Dependency.of(
            doubt.folder() + "/*." + doubt.ending, Dependency.Kind.TEXT, Dependency.Role.PROJECT)
        .with(Dependency.Kind.TEXT, recipe);
  }
}
