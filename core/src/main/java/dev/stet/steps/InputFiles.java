package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.recipe.NameForecast;
import dev.stet.store.Companions;
import dev.stet.store.Formats;
import dev.stet.store.Input;
import dev.stet.store.ListedFile;
import dev.stet.store.Listing;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The files that the steps in one step's {@code from} have made: those on record, with the changes
 * that have been announced since.
 */
final class InputFiles {
  /** A longer listing is made anew when it is needed, so that steps do not hold theirs together. */
  private static final int MOST_HELD = 200_000;

  /** Looking up one input costs as much as listing so many files. */
  private static final int COST_OF_LOOKUP = 16;

  private final Map<StepOutputs, String> prefixes;
  private final boolean usesLastGood;
  private final Companions companions;
  private final boolean declaresCompanions;
  private final NavigableMap<String, Optional<ListedFile>> changes = new TreeMap<>();
  private WeakReference<@Nullable Listing> recorded = new WeakReference<>(null);
  private @Nullable Listing held;

  /** {@code prefixes} has what the names of each step's outputs start with. */
  InputFiles(
      Map<StepOutputs, String> prefixes,
      boolean usesLastGood,
      Companions companions,
      boolean declaresCompanions) {
    this.prefixes = prefixes;
    this.usesLastGood = usesLastGood;
    this.companions = companions;
    this.declaresCompanions = declaresCompanions;
  }

  /** Lists all files from the records as they are now. */
  synchronized Listing list() throws IOException {
    Listing listing = new Listing();
    for (Map.Entry<StepOutputs, String> step : prefixes.entrySet()) {
      String prefix = step.getValue();
      step.getKey()
          .list(
              usesLastGood,
              file ->
                  listing.add(prefix.isEmpty() ? file : file.named(prefix.concat(file.name()))));
    }
    recorded = new WeakReference<>(listing.sort());
    boolean willChange = prefixes.keySet().stream().anyMatch(StepOutputs::isBusy);
    held = willChange && listing.size() <= MOST_HELD ? listing : null;
    return listing;
  }

  /** Takes in changed files, and returns the names of all that were touched. */
  List<String> change(StepOutputs.News news, Consumer<String> cameOrWent) {
    String prefix = requireNonNull(prefixes.get(news.step()));
    List<String> touched = new ArrayList<>();
    for (String name : news.removed) {
      touched.add(prefix.concat(name));
      changes.put(prefix.concat(name), Optional.empty());
    }
    touched.forEach(cameOrWent);
    news.added.forEach(name -> cameOrWent.accept(prefix.concat(name)));
    for (ListedFile file : news.files) {
      String name = prefix.concat(file.name());
      changes.put(name, Optional.of(file.named(name)));
      touched.add(name);
    }
    return touched;
  }

  /** The files that have one of these as a built-in sidecar. */
  List<String> ownersOf(NavigableSet<String> names) throws IOException {
    // A sidecar's name starts with the stem of its file, and goes on with a dot, a dash or an
    // underscore.
    Set<String> stems = new HashSet<>();
    for (String name : names) {
      String start = Names.name(name).split("[.]", -1)[0];
      int cut = Math.max(start.lastIndexOf('-'), start.lastIndexOf('_'));
      stems.add(Names.join(Names.folder(name), start));
      stems.add(Names.join(Names.folder(name), cut > 0 ? start.substring(0, cut) : start));
    }
    List<String> owners = new ArrayList<>();
    for (String stem : stems) {
      List<ListedFile> namesakes = new ArrayList<>(startingWith(stem + "."));
      find(stem).ifPresent(namesakes::add);
      for (ListedFile file : namesakes) {
        String start = Names.withoutExtension(file.name());
        boolean mayHaveOne =
            names.subSet(start, start + Character.MAX_VALUE).stream()
                .anyMatch(name -> !name.equals(file.name()));
        if (mayHaveOne
            && companionsOf(file.name(), companions).stream().anyMatch(names::contains)) {
          owners.add(file.name());
        }
      }
    }
    return owners;
  }

  /** A listing of the files of these inputs, which holds as long as no file has come or gone. */
  Listing updated(List<Input> inputs) {
    Listing listing = new Listing();
    for (Input input : inputs) {
      for (Input.Member member : input.allMembers()) {
        ListedFile was = requireNonNull(member.listed());
        listing.add(changes.getOrDefault(was.name(), Optional.empty()).orElse(was));
      }
    }
    return listing.sort();
  }

  /** A listing in which a walk finds these inputs whole, or not at all if they are gone. */
  Listing around(Set<String> inputs) throws IOException {
    if (inputs.size() > Math.max(1000, (recorded().size() + changes.size()) / COST_OF_LOOKUP)) {
      return list();
    }
    Set<String> starts = new HashSet<>();
    Set<String> names = new HashSet<>(inputs);
    for (String path : inputs) {
      String stem = Names.withoutExtension(path);
      names.add(stem);
      starts.add(path + "/");
      NameForecast.SIDECAR_MARKS.chars().forEach(mark -> starts.add(stem + (char) mark));
      names.addAll(declaresCompanions ? companionsOf(path, companions) : List.of());
    }
    Listing listing = new Listing();
    for (String start : starts) {
      startingWith(start).forEach(listing::add);
    }
    for (String name : names) {
      find(name).ifPresent(listing::add);
    }
    return listing.sort();
  }

  /** The paths that the companions of a file may have. */
  static List<String> companionsOf(String file, Companions companions) {
    return companions.of(file).stream()
        .flatMap(name -> Formats.spellings(name).stream())
        .map(name -> Names.normalize(Names.join(Names.folder(file), name)))
        .toList();
  }

  private Optional<ListedFile> find(String name) throws IOException {
    Optional<ListedFile> changed = changes.get(name);
    return changed != null ? changed : Optional.ofNullable(recorded().find(name));
  }

  private Collection<ListedFile> startingWith(String start) throws IOException {
    Map<String, ListedFile> files = new HashMap<>();
    recorded().startingWith(start).forEach(file -> files.put(file.name(), file));
    changes
        .subMap(start, start + Character.MAX_VALUE)
        .forEach((name, file) -> files.compute(name, (_, _) -> file.orElse(null)));
    return files.values();
  }

  private synchronized Listing recorded() throws IOException {
    Listing known = held != null ? held : recorded.get();
    return known != null ? known : list();
  }
}
