package dev.stet.steps;

import dev.stet.files.Names;
import dev.stet.recipe.NameForecast;
import dev.stet.recipe.NameForecast.PossibleNames;
import dev.stet.store.Companions;
import dev.stet.store.Upstream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The names that unfinished work may still write, indexed by name. It is not thread-safe. */
final class PendingNames {
  /** One piece of unfinished work. Two are the same only if they are one object. */
  static final class Writer {
    final Upstream cause;

    /** The outputs that it has on record. */
    final List<String> recorded;

    /** The outputs that it may gain. */
    final PossibleNames coming;

    Writer(Upstream cause, List<String> recorded, PossibleNames coming) {
      this.cause = cause;
      this.recorded = recorded;
      this.coming = coming;
    }
  }

  private final NavigableMap<String, Set<Writer>> byName = new TreeMap<>();
  private final NavigableMap<String, Set<Writer>> byStart = new TreeMap<>();

  boolean isEmpty() {
    return byName.isEmpty() && byStart.isEmpty();
  }

  void add(Writer work) {
    work.recorded.forEach(name -> add(byName, name, work));
    work.coming.whole().forEach(name -> add(byName, name, work));
    work.coming.starts().forEach(start -> add(byStart, start, work));
  }

  void remove(Writer work) {
    work.recorded.forEach(name -> remove(byName, name, work));
    work.coming.whole().forEach(name -> remove(byName, name, work));
    work.coming.starts().forEach(start -> remove(byStart, start, work));
  }

  /** The work that is known to write this name. Only its own item writes a file that exists. */
  @Nullable Writer at(String name) {
    return first(byName.get(name));
  }

  /** The work that may write this name, though nothing has it yet. */
  @Nullable Writer mayMake(String name) {
    Writer work = at(name);
    // Each step back drops the part of the name that the nearest start does not share.
    for (String rest = name; work == null && rest != null; ) {
      String start = byStart.floorKey(rest);
      if (start != null && rest.startsWith(start)) {
        work = first(byStart.get(start));
      }
      rest = start == null ? null : commonStart(rest, start);
    }
    return work;
  }

  /** The work that may write this name, or anything below it. The empty name is the top. */
  @Nullable Writer inTree(String name) {
    String folder = name.isEmpty() ? "" : name + "/";
    Writer work = at(name);
    work = work != null ? work : mayMake(folder);
    work = work != null ? work : firstFrom(byName, folder);
    return work != null ? work : firstFrom(byStart, folder);
  }

  /** The work that may write one of the companions of a file. */
  @Nullable Writer besides(String file, Companions companions, boolean areDeclared) {
    String stem = Names.withoutExtension(file);
    Writer work = null;
    for (int i = 0;
        work == null && !byStart.isEmpty() && i < NameForecast.SIDECAR_MARKS.length();
        i++) {
      work = first(byStart.get(stem + NameForecast.SIDECAR_MARKS.charAt(i)));
    }
    if (work != null || (!areDeclared && firstFrom(byName, stem) == null)) {
      return work;
    }
    return InputFiles.companionsOf(file, companions).stream()
        .map(this::at)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Writer firstFrom(NavigableMap<String, Set<Writer>> index, String start) {
    Map.Entry<String, Set<Writer>> next = index.ceilingEntry(start);
    return next != null && next.getKey().startsWith(start) ? first(next.getValue()) : null;
  }

  private static @Nullable Writer first(@Nullable Set<Writer> works) {
    return works == null ? null : works.iterator().next();
  }

  private static String commonStart(String one, String other) {
    int length = 0;
    while (length < Math.min(one.length(), other.length())
        && one.charAt(length) == other.charAt(length)) {
      length++;
    }
    return one.substring(0, length);
  }

  /** Nearly every name has one writer, and a set of one takes little memory. */
  private static void add(Map<String, Set<Writer>> index, String name, Writer work) {
    index.merge(
        name,
        Set.of(work),
        (known, _) -> {
          Set<Writer> all = known instanceof LinkedHashSet ? known : new LinkedHashSet<>(known);
          all.add(work);
          return all;
        });
  }

  private static void remove(Map<String, Set<Writer>> index, String name, Writer work) {
    Set<Writer> known = index.getOrDefault(name, Set.of());
    if (known.size() > 1) {
      known.remove(work);
    } else if (known.contains(work)) {
      index.remove(name);
    }
  }
}
