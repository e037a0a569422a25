package dev.stet.dependency;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.store.Companions;
import dev.stet.store.Reading;
import dev.stet.store.Selection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the names in folders, and leaves out those that are the job's own. It is thread-safe. */
final class Listings {
  /** A folder that holds no input among so many names is taken to hold none. */
  private static final int MOST_SEARCHED = 1000;

  private static final int MOST_REMEMBERED = 1000;

  /** {@code settled} says that any later change must change the stamp. */
  private record StampedNames(Stamp stamp, boolean settled, List<String> names) {}

  private record FactForNames(List<String> names, Dependency fact) {}

  private final DependencyPaths paths;
  private final Selection selection;
  private final Companions companions;
  private final OwnWrites own;
  private final Map<String, StampedNames> listed = new ConcurrentHashMap<>();
  private final Map<String, FactForNames> worked = new ConcurrentHashMap<>();

  Listings(DependencyPaths paths, Selection selection, Companions companions, OwnWrites own) {
    this.paths = paths;
    this.selection = selection;
    this.companions = companions;
    this.own = own;
  }

  /** All names in a folder that has just been stamped, in order. */
  List<String> read(String folder, @Nullable Stat stat) {
    own.noteListed(folder);
    if (stat == null) {
      return paths.namesIn(folder);
    }
    StampedNames known = listed.get(folder);
    if (known != null && known.settled && known.stamp.sameStat(stat.stamp())) {
      return known.names;
    }
    boolean settled =
        stat.stamp().isTickOverAt(TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
    List<String> names = paths.namesIn(folder);
    names = known != null && known.names.equals(names) ? known.names : names;
    remember(listed, folder, new StampedNames(stat.stamp(), settled, names));
    return names;
  }

  /**
   * The same fact with the stamp that its names were read under, if that can stand in for them. The
   * system's folders are many and long, and an idle night should not list them.
   */
  private Dependency stamped(Dependency fact, List<String> names) {
    StampedNames known = listed.get(paths.path(fact.name()));
    return known == null || !known.settled || !known.names.equals(names)
        ? fact
        : new Dependency(
            fact.name(),
            fact.kind(),
            fact.role(),
            fact.value(),
            new Reading(fact.value(), known.stamp, 0, false, true, List.of()),
            fact.texts());
  }

  /** The fact of this kind for a folder that holds these names. */
  @SuppressWarnings("ReferenceEquality") // One list stands for all readings that found its names.
  Dependency fact(Dependency like, List<String> names) {
    String folder = paths.path(like.name());
    FactForNames known = worked.get(like.key());
    if (known == null || known.names != names) {
      Dependency fact = like.with(withoutOwn(like, names));
      known = new FactForNames(names, like.isSystem() ? stamped(fact, names) : fact);
      remember(worked, like.key(), known);
    }
    Set<String> made = own.namesMadeIn(folder);
    List<String> kept = requireNonNull(known.fact.texts());
    return made.isEmpty()
        ? known.fact.as(like.name(), like.role())
        : like.with(kept.stream().filter(name -> !made.contains(name)).toList());
  }

  /**
   * Leaves out what stet and Python make, and for {@link Dependency.Kind#OTHER_NAMES} the inputs.
   */
  List<String> withoutOwn(Dependency like, List<String> names) {
    String folder = paths.path(like.name());
    if (like.isSystem()) {
      return names.stream().filter(name -> !name.equals("__pycache__")).toList();
    }
    List<String> kept = new ArrayList<>();
    List<String> inputs = new ArrayList<>();
    for (String name : names) {
      String path = DependencyPaths.tidy(folder + "/" + name);
      if (like.kind() == Dependency.Kind.OTHER_NAMES && isInput(path)) {
        inputs.add(path);
      } else if (!name.equals("__pycache__")
          && !paths.isMadeByStet(path)
          && !paths.made.comesLater(path)) {
        kept.add(name);
      }
    }
    if (like.kind() == Dependency.Kind.OTHER_NAMES && !kept.isEmpty()) {
      SidecarNames sidecars = new SidecarNames(this::companionsOf);
      inputs.forEach(sidecars::add);
      kept.removeIf(name -> sidecars.test(folder + "/" + name) || holdsInput(folder + "/" + name));
    }
    return kept;
  }

  /** The names of the files that may belong to the input at this absolute path. */
  List<String> companionsOf(String input) {
    return companions.of(requireNonNullElse(paths.inputPath(input), input));
  }

  boolean wasMadeByCommands(String folder) {
    return own.namesMadeIn(Names.folder(folder)).contains(Names.name(folder));
  }

  /** Whether the job's globs select this absolute path. */
  boolean isInput(String path) {
    String input = paths.inputPath(path);
    return input != null && !input.isEmpty() && selection.selects(input);
  }

  private boolean holdsInput(String top) {
    Queue<String> folders = new ArrayDeque<>(List.of(top));
    for (int searched = 0; !folders.isEmpty() && searched < MOST_SEARCHED; ) {
      String folder = folders.remove();
      String input = paths.inputPath(folder);
      if (input != null && selection.reaches(input) && paths.isFolder(folder)) {
        for (String name : paths.namesIn(folder)) {
          if (isInput(folder + "/" + name)) {
            return true;
          }
          folders.add(folder + "/" + name);
          searched++;
        }
      }
    }
    return false;
  }

  private static <T> void remember(Map<String, T> map, String key, T value) {
    if (map.size() == MOST_REMEMBERED) {
      map.clear();
    }
    map.put(key, value);
  }
}
