package dev.stet.steps;

import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Names;
import dev.stet.manifest.Entry;
import dev.stet.recipe.NameForecast;
import dev.stet.recipe.NameForecast.PossibleNames;
import dev.stet.store.Output;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the items of a step have made so far, as a sign of what a new item will make. */
final class OutputKinds {
  /** Stands among {@link #extras} for files that are not named after the main output. */
  private static final String ANY_NAME = "";

  /**
   * What items have made apart from one file with the name of their main output: "/" for files
   * below it, or the character that follows its stem in the name of a file beside it. It is null
   * until an item has shown that.
   */
  private @Nullable Set<String> extras;

  private final boolean inPlace;
  private volatile @Nullable String folderOutput;

  /** An item that runs in place makes only what its step lists, so there is nothing to learn. */
  OutputKinds(boolean inPlace) {
    this.inPlace = inPlace;
    extras = inPlace ? Set.of() : null;
  }

  /** The main output of an item that made a folder, or null. Any thread may ask. */
  @Nullable String folderOutput() {
    return folderOutput;
  }

  /** Returns whether this item has made a kind of file that none had made before. */
  boolean learnFrom(Entry entry) {
    if (entry.made() == null || entry.outputs().isEmpty()) {
      return false;
    }
    String main = entry.made().output();
    if (folderOutput == null
        && entry.outputs().stream().anyMatch(output -> output.name().startsWith(main + "/"))) {
      folderOutput = main;
    }
    if (inPlace) {
      return false;
    }
    String stem = Names.withoutExtension(main);
    Set<String> known = new TreeSet<>(requireNonNullElse(extras, Set.of()));
    for (Output output : entry.outputs()) {
      String name = output.name();
      if (!Names.isWithin(name, main)) {
        boolean namedAfter =
            name.length() > stem.length()
                && name.startsWith(stem)
                && NameForecast.SIDECAR_MARKS.indexOf(name.charAt(stem.length())) >= 0
                && name.indexOf('/', stem.length()) < 0;
        known.add(namedAfter ? name.substring(stem.length(), stem.length() + 1) : ANY_NAME);
      } else if (output.isFolder() || !name.equals(main)) {
        known.add("/");
      }
    }
    boolean isNew = !known.equals(extras);
    extras = known;
    return isNew;
  }

  /** All that may be made with these main outputs, less what is on record. */
  PossibleNames withExtras(PossibleNames mains, List<String> recorded) {
    Set<String> possible = requireNonNullElse(extras, Set.of(ANY_NAME));
    List<String> whole = new ArrayList<>();
    Set<String> starts = new LinkedHashSet<>();
    for (String start : mains.starts()) {
      starts.add(possible.contains(ANY_NAME) ? folderStart(start) : start);
    }
    for (String main : mains.whole()) {
      if (recorded.stream().noneMatch(name -> Names.isWithin(name, main))) {
        whole.add(main);
      }
      for (String extra : possible) {
        starts.add(
            switch (extra) {
              case ANY_NAME -> folderStart(main);
              case "/" -> main + "/";
              default -> Names.withoutExtension(main) + extra;
            });
      }
    }
    return new PossibleNames(List.copyOf(whole), List.copyOf(starts));
  }

  private static String folderStart(String name) {
    return name.substring(0, name.lastIndexOf('/') + 1);
  }
}
