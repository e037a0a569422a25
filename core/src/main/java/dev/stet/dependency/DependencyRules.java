package dev.stet.dependency;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Compares one fact with today's, and says whether a change is certain, in doubt, or none.
 *
 * @param isKept whether an absolute path is an output of an earlier step whose input is gone
 */
record DependencyRules(
    DependencyFiles files, OwnWrites own, Map<Long, DependencySet> sets, Predicate<String> isKept) {
  private static final int NAMES_SHOWN = 3;

  List<Change> compare(Dependency was, Dependency now) {
    DependencyPaths paths = files.paths;
    if (isKept(now)) {
      return List.of(new Change(was, now, true, describeKept(now)));
    }
    if (was.agreesWith(now)) {
      return List.of();
    }
    if (was.kind() == Dependency.Kind.PROGRAM) {
      boolean inDoubt =
          files.goesByStamp(was) && files.goesByStamp(files.searchPath.known(was.name()));
      return List.of(new Change(was, now, !inDoubt, files.searchPath.describe(was.name())));
    }
    String path = paths.path(was.name());
    if (was.kind() == Dependency.Kind.PLACE) {
      return List.of(new Change(was, now, true, "its output holds the old path of " + path));
    }
    if (paths.isExcluded(was.name())
        || (was.isSystem() && paths.isExcluded(paths.real(path)))
        || (was.role() == Dependency.Role.OPTIONAL && files.stat(was.name()) == null)
        || (was.isState() && own.explains(path, now))) {
      return List.of();
    }
    if (was.role() == Dependency.Role.SCANNED) {
      String name = Names.name(path);
      return own.isOwnName(path)
          ? List.of()
          : List.of(
              new Change(
                  was,
                  now,
                  false,
                  paths.show(was.name()) + " " + describe(was, now),
                  Change.endingOf(name),
                  List.of(name)));
    }
    boolean certain = !files.goesByStamp(was) && !own.wasCutOff(path);
    return was.isListing()
        ? compareNames(was, now, certain)
        : List.of(new Change(was, now, certain, paths.show(was.name()) + " " + describe(was, now)));
  }

  boolean isKept(Dependency now) {
    return now.isContent() && !now.isSystem() && isKept.test(files.paths.path(now.name()));
  }

  String describeKept(Dependency file) {
    return files.paths.show(file.name()) + " is an output that was kept, and whose input is gone";
  }

  /** Gives one change for each ending, since a trial may show an ending to be harmless. */
  private List<Change> compareNames(Dependency was, Dependency now, boolean mayBeCertain) {
    String shown = was.name().equals(".") ? "the job's folder" : files.paths.show(was.name());
    List<String> after = requireNonNull(now.texts());
    List<String> before = DependencySet.textsOf(was, sets);
    if (before == null) {
      return List.of(new Change(was, now, mayBeCertain, shown + " holds other names"));
    }
    Set<String> gone = new TreeSet<>(files.listings.withoutOwn(was, before));
    Set<String> came = new TreeSet<>();
    after.stream().filter(name -> !gone.remove(name)).forEach(came::add);
    String folder = files.paths.path(was.name());
    Map<String, List<String>> byEnding = new TreeMap<>();
    for (String name : Stream.concat(came.stream(), gone.stream()).toList()) {
      if (!isIgnored(was, folder, name)) {
        byEnding.computeIfAbsent(Change.endingOf(name), _ -> new ArrayList<>()).add(name);
      }
    }
    List<Change> changes = new ArrayList<>();
    byEnding.forEach(
        (ending, names) -> {
          boolean certain =
              mayBeCertain
                  && was.kind() == Dependency.Kind.NAMES
                  && !names.stream().allMatch(DependencyRules::isHidden);
          boolean gained = came.contains(names.getFirst());
          List<String> alike =
              names.stream().filter(name -> came.contains(name) == gained).toList();
          String text =
              shown
                  + (gained ? " gained " : " lost ")
                  + String.join(", ", alike.subList(0, Math.min(NAMES_SHOWN, alike.size())))
                  + (alike.size() > NAMES_SHOWN
                      ? " and " + (alike.size() - NAMES_SHOWN) + " more"
                      : "");
          changes.add(new Change(was, now, certain, text, ending, names));
        });
    return changes;
  }

  /** Whether a name in a listed folder was made by the commands, or is taken out by a !GLOB. */
  boolean isIgnored(Dependency listing, String folder, String name) {
    return own.isOwnName(folder + "/" + name)
        || files.paths.isExcluded(Names.join(listing.name(), name));
  }

  /** Editors and tools make such names, and a shell's wildcards pass over most of them. */
  private static boolean isHidden(String name) {
    return name.startsWith(".") || name.endsWith("~");
  }

  private static String describe(Dependency was, Dependency now) {
    if (was.kind() == Dependency.Kind.ABSENT || now.kind() == Dependency.Kind.ABSENT) {
      return was.kind() == Dependency.Kind.ABSENT ? "appeared" : "is gone";
    }
    return switch (was.kind()) {
      case LINK -> "leads elsewhere";
      case SIDECARS -> "has other sidecars";
      case FILE, EXECUTABLE ->
          was.value().equals(Dependency.NO_VALUE) ? "is newer than the record" : "changed";
      default -> "changed";
    };
  }
}
