package dev.stet.execute;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import dev.stet.store.Companions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells which item each file belongs to that a batch's command left in its one folder.
 *
 * <p>A file belongs to the item whose main output has its name, or whose stem its name starts with.
 * {@link Batches} sees to it that no name fits two items. An item is known by the last part of its
 * main output.
 */
final class BatchOutputs {
  private final Path folder;
  private final Map<String, String> mainByStem = new HashMap<>();
  private final Map<String, Set<String>> namesByMain = new HashMap<>();
  private final Set<String> linkingToOthers = new HashSet<>();
  private @Nullable String unowned;

  BatchOutputs(Path folder, List<String> mains) throws IOException {
    this.folder = folder;
    for (String main : mains) {
      mainByStem.put(stemOf(main), main);
      namesByMain.put(main, new HashSet<>());
    }

    for (Map.Entry<String, Stat> leaf : Trees.stagedLeaves(folder).entrySet()) {
      String name = firstPart(leaf.getKey());
      String main = ownerOf(name);
      if (main != null) {
        namesOf(main).add(name);
        if (leaf.getValue().isLink() && !staysWith(main, Names.resolve(folder, leaf.getKey()))) {
          linkingToOthers.add(main);
        }
      } else if (!name.isEmpty()) {
        unowned = name;
      }
    }
    unowned = unowned != null ? unowned : namedAfterAnItemByChance();
  }

  /** The stem of a name, as a disk that ignores case would see it. */
  static String stemOf(String name) {
    return Names.folded(Names.stem(name));
  }

  /** The stems that a name may have been made from: "a", "a-1" and "a-1.png" for "a-1.png". */
  static List<String> possibleStemsOf(String name) {
    String folded = Names.folded(name);
    List<String> stems = new ArrayList<>();
    for (int end = 1; end <= folded.length(); end++) {
      if (end == folded.length() || !Character.isLetterOrDigit(folded.charAt(end))) {
        stems.add(folded.substring(0, end));
      }
    }
    return stems;
  }

  /** A file that cannot be shown to be one item's, or null. Any item may then lack that file. */
  @Nullable String unowned() {
    return unowned;
  }

  boolean hasNothingOf(String main) {
    return namesOf(main).isEmpty();
  }

  /** Whether an item's main output is there, and its files work without the batch's folder. */
  boolean isComplete(String main) {
    return namesOf(main).contains(main) && !linkingToOthers.contains(main);
  }

  /** Returns false if a file cannot be moved, as a read-only folder cannot. */
  boolean move(String main, Path into) {
    try {
      for (String name : namesOf(main)) {
        Files.move(Names.resolve(folder, name), Names.resolve(into, name), ATOMIC_MOVE);
      }
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private Set<String> namesOf(String main) {
    return namesByMain.getOrDefault(main, Set.of());
  }

  private @Nullable String ownerOf(String name) {
    if (namesByMain.containsKey(name)) {
      return name;
    }
    for (String stem : possibleStemsOf(name)) {
      if (mainByStem.containsKey(stem)) {
        return mainByStem.get(stem);
      }
    }
    return null;
  }

  /**
   * An index.html of the whole batch starts as the output index.pdf does. So a further file counts
   * only if it is a sidecar, or if another item has a file with the same ending.
   */
  private @Nullable String namedAfterAnItemByChance() {
    Map<String, Set<String>> mainsByEnding = new HashMap<>();
    Map<String, String> endingOfDoubted = new HashMap<>();
    namesByMain.forEach(
        (main, names) -> {
          for (String name : names) {
            if (!name.equals(main)) {
              String ending =
                  Names.folded(name).substring(stemOf(main).length()).replaceAll("\\d+", "0");
              mainsByEnding.computeIfAbsent(ending, _ -> new HashSet<>()).add(main);
              if (!isSidecar(name, main)) {
                endingOfDoubted.put(name, ending);
              }
            }
          }
        });
    return endingOfDoubted.entrySet().stream()
        .filter(file -> mainsByEnding.getOrDefault(file.getValue(), Set.of()).size() == 1)
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(null);
  }

  private static boolean isSidecar(String name, String main) {
    return (name.startsWith(main + ".") && !Names.extension(main).isEmpty())
        || Companions.BUILT_IN.of(main).contains(name);
  }

  /** Whether a link leads to the same file once the item's files are in a folder of their own. */
  private boolean staysWith(String main, Path link) throws IOException {
    Path text = Files.readSymbolicLink(link);
    Path target = link.resolveSibling(text).normalize();
    return !Names.whole(text).contains(Names.last(folder))
        && (!target.startsWith(folder)
            || main.equals(ownerOf(firstPart(Names.under(folder, target)))));
  }

  private static String firstPart(String path) {
    int slash = path.indexOf('/');
    return slash < 0 ? path : path.substring(0, slash);
  }
}
