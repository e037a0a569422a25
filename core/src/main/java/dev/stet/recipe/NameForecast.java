package dev.stet.recipe;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.files.PathPattern;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.MadePath;
import dev.stet.store.Selection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Works out which items and outputs may follow from inputs that do not exist yet, and of whose
 * paths only the start is known.
 */
public final class NameForecast {
  /** Stands for any text. No path holds a NUL, and no key holds two in a row. */
  private static final String ANY = "\0\0";

  /** What may follow the stem of a file in the name of a file that belongs to it. */
  public static final String SIDECAR_MARKS = ".-_";

  /**
   * Some names. Each of {@code starts} stands for all names that start so. One that ends in one of
   * the {@link #SIDECAR_MARKS} stands only for names in its own folder.
   */
  public record PossibleNames(List<String> whole, List<String> starts) {
    public static final PossibleNames NONE = new PossibleNames(List.of(), List.of());

    public boolean isEmpty() {
      return whole.isEmpty() && starts.isEmpty();
    }

    /** The same names, within a folder whose path ends in a slash or is empty. */
    public PossibleNames within(String folder) {
      return folder.isEmpty()
          ? this
          : new PossibleNames(
              whole.stream().map(folder::concat).toList(),
              starts.stream().map(folder::concat).toList());
    }
  }

  private final Templates templates;
  private final ItemShape shape;
  private final Selection selection;
  private final List<String> variants;

  public NameForecast(Templates templates, Selection selection) {
    this.templates = templates;
    this.selection = selection;
    shape = templates.shape();
    variants = shape.variants().isEmpty() ? List.of("") : shape.variants();
  }

  /** The key of the item that has an input, without the values of {@code each}. */
  public String keyOf(String input) {
    return shape.isGrouped() ? shape.groupKey(input) : input;
  }

  /** What each of an input's items adds to its key. */
  public List<String> variants() {
    return variants;
  }

  /** The keys, as {@link #keyOf} gives them, of the items that these files may belong to. */
  public PossibleNames keysOf(PossibleNames files) {
    Set<String> keys = new LinkedHashSet<>();
    List<String> inputs =
        files.whole.stream().map(selection::inputHolding).filter(Objects::nonNull).toList();
    inputs.forEach(input -> keys.add(keyOf(input)));
    for (String start : files.starts) {
      String folder = start.substring(0, Math.max(0, start.lastIndexOf('/')));
      String wholeFolder = selection.wholeFolderAt(folder);
      String input =
          inputs.stream()
              .filter(each -> start.endsWith(".") && each.startsWith(start))
              .findFirst()
              .orElse(null);
      if (wholeFolder != null) {
        keys.add(keyOf(wholeFolder));
      } else if (input != null && shape.isGrouped()) {
        // The pattern fits this input, so it tells what it would take of the input's sidecars.
        PathPattern match = shape.match();
        Stream.of(start + ANY, start + ANY + "." + Names.extension(input))
            .filter(sidecar -> match == null || match.matches(sidecar))
            .forEach(sidecar -> keys.add(keyOf(sidecar)));
      } else if (selection.reaches(folder)) {
        for (UnaryOperator<String> values : valuesOf(start, true, Map.of())) {
          Template group = shape.group();
          keys.add(group == null ? start + ANY : shape.groupKey(group.fill(values), values));
        }
      }
    }
    return split(keys);
  }

  /** The main outputs of the items with these keys. */
  public PossibleNames outputsOf(PossibleNames keys) {
    Set<String> outputs = new LinkedHashSet<>();
    for (String variant : variants) {
      keys.whole.forEach(key -> addOutputs(templates.values(key + variant, "", ""), true, outputs));
      for (String start : keys.starts) {
        valuesOf(ItemKey.path(start), !shape.isGrouped(), ItemKey.each(variant))
            .forEach(
                values -> addOutputs(values, endsInMark(start) && !shape.isGrouped(), outputs));
      }
    }
    return split(outputs);
  }

  /** The main output of an item, or all that it may make in place. */
  public static PossibleNames mainsOf(Destination out, String key) {
    if (!out.isInPlace()) {
      return out.hasOutputs()
          ? new PossibleNames(List.of(out.mainOutput(key)), List.of())
          : PossibleNames.NONE;
    }
    Set<String> names = new LinkedHashSet<>();
    out.madeInPlace(key).stream()
        .filter(path -> !path.isSidecar())
        .forEach(path -> names.add(tidy(withUnknown(path), false)));
    return split(names);
  }

  private static String withUnknown(MadePath path) {
    return path.isGlob()
        ? path.start() + ANY
        : path.isFolder() ? path.start() + "/" + ANY : path.start();
  }

  /** {@code inOneFolder} says that no value that is unknown has a slash. */
  private void addOutputs(UnaryOperator<String> values, boolean inOneFolder, Set<String> outputs) {
    Template outName = templates.outName();
    if (!templates.made().isInPlace()) {
      outputs.add(tidy(outName == null ? values.apply("path") : outName.fill(values), inOneFolder));
    }
    for (Template path : templates.makes().templates()) {
      outputs.add(
          tidy(
              withUnknown(MadePath.of(path.fill(name -> Glob.escape(values.apply(name))))), false));
    }
  }

  private static String tidy(String name, boolean inOneFolder) {
    int unknown = name.indexOf(ANY);
    if (unknown < 0) {
      return Names.normalize(name);
    }
    String start = name.substring(0, unknown);
    while (endsInMark(start) && (!inOneFolder || name.indexOf('/', unknown) >= 0)) {
      start = start.substring(0, start.length() - 1);
    }
    return Names.normalize(start + ANY);
  }

  private static boolean endsInMark(String start) {
    return !start.isEmpty() && SIDECAR_MARKS.indexOf(start.charAt(start.length() - 1)) >= 0;
  }

  /**
   * The placeholders of a path with this start that ends in the same folder, and of one that goes
   * deeper. There are none if the path {@code isInput}, and {@code match} cannot fit it.
   */
  private List<UnaryOperator<String>> valuesOf(
      String start, boolean isInput, Map<String, String> each) {
    int slash = start.lastIndexOf('/');
    String folder = start.substring(0, Math.max(0, slash));
    String name = start.substring(slash + 1);
    PathPattern match = isInput ? shape.match() : null;
    Map<String, String> captures = match == null ? Map.of() : match.capturesBelow(folder);
    if (captures == null) {
      return List.of();
    }
    Map<String, String> deeper = new HashMap<>(templates.params());
    deeper.putAll(captures);
    deeper.putAll(each);
    deeper.putAll(Map.of("path", start + ANY, "dir", start + ANY));
    deeper.putIfAbsent("group", start + ANY);
    Map<String, String> direct = new HashMap<>(deeper);
    direct.put("dir", folder.isEmpty() ? "." : folder);
    direct.put("name", name + ANY);
    direct.put("stem", name + ANY);
    // The rest of the name may be all of its extension.
    Map<String, String> stemKnown = new HashMap<>(direct);
    stemKnown.put(
        "stem", name.contains(".") ? name.substring(0, name.lastIndexOf('.')) : name + ANY);
    boolean mayGoDeeper = !isInput || !endsInMark(start);
    return (mayGoDeeper ? Stream.of(direct, stemKnown, deeper) : Stream.of(direct, stemKnown))
        .<UnaryOperator<String>>map(values -> key -> values.getOrDefault(key, ANY))
        .toList();
  }

  private static PossibleNames split(Set<String> names) {
    List<String> whole = new ArrayList<>();
    Set<String> starts = new LinkedHashSet<>();
    for (String name : names) {
      if (name.contains(ANY)) {
        starts.add(name.substring(0, name.indexOf(ANY)));
      } else {
        whole.add(name);
      }
    }
    return new PossibleNames(whole, List.copyOf(starts));
  }
}
