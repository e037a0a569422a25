package dev.stet.recipe;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.PathPattern;
import dev.stet.job.StetException;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.ItemKey;
import dev.stet.store.Sheet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How {@code rows}, {@code match}, {@code group} and {@code each} turn inputs into items, and the
 * placeholders that they add.
 */
public final class ItemShape {
  private static final String GROUP = "group";
  private static final int MOST_VARIANTS = 10_000;

  /** Stands for a value that an item from an earlier form of the job lacks. */
  private static final String UNKNOWN = "_";

  /** The key that all inputs in one folder have. The folder's path ends in a slash, or is empty. */
  private record FolderKey(String folder, String key) {}

  private final Map<String, String> params;
  private final Map<String, List<String>> each;
  private final @Nullable PathPattern match;
  private final @Nullable Template group;
  private final @Nullable Sheet sheet;
  private final List<String> columns = new ArrayList<>();
  private final List<String> captures = new ArrayList<>();
  private final List<String> groupCaptures = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final boolean keyFollowsFolder;

  /** Paths come in order, so most lie in the same folder as the one before. */
  private volatile @Nullable FolderKey last;

  ItemShape(Settings job) {
    params = job.get(Keys.PARAMS);
    each = job.get(Keys.EACH);
    match = job.get(Keys.MATCH).map(PathPattern::new).orElse(null);
    group = job.get(Keys.GROUP).map(Template::parse).orElse(null);
    Sheet.Use use = job.get(Keys.ROWS).isEmpty() ? null : Placeholders.ofRows(job, matched());
    sheet = use == null ? null : new Sheet(job, use);
    columns.addAll(use == null ? List.of() : use.needed());
    captures.addAll(matched());
    captures.addAll(columns);

    Set<String> taken = new HashSet<>(Template.PER_ITEM);
    taken.addAll(params.keySet());
    if (group != null) {
      claim("group", GROUP, taken);
      groupCaptures.addAll(captures());
      groupCaptures.retainAll(group.placeholders());
      names.add(GROUP);
    }
    matched().forEach(name -> claim("match", name, taken));
    each.keySet().forEach(name -> claim("each", name, taken));
    names.addAll(group == null ? captures() : groupCaptures);
    names.addAll(each.keySet());
    keyFollowsFolder =
        group != null
            && sheet == null
            && group.placeholders().stream()
                .allMatch(name -> name.equals("dir") || params.containsKey(name));
  }

  public @Nullable PathPattern match() {
    return match;
  }

  public boolean isGrouped() {
    return group != null;
  }

  /** The placeholders that each item has beside the built-in ones. */
  List<String> names() {
    return names;
  }

  /** Null unless the job has {@code rows}. */
  public @Nullable Sheet sheet() {
    return sheet;
  }

  /** The placeholders that each input has: the captures of {@code match}, and the columns. */
  List<String> captures() {
    return captures;
  }

  List<String> matched() {
    return match == null ? List.of() : match.names();
  }

  List<String> columns() {
    return columns;
  }

  /** The params, and the captures of one input. */
  Map<String, String> valuesOfInput(String path) {
    if (match == null && sheet == null) {
      return params;
    }
    Map<String, String> values = new HashMap<>(params);
    captures().forEach(name -> values.put(name, UNKNOWN));
    values.putAll(match == null ? Map.of() : match.captures(path));
    if (sheet != null) {
      sheet.addCells(path, values);
    }
    return values;
  }

  /** The params, and the values of {@link #names} for one item. */
  Map<String, String> values(String key) {
    if (names.isEmpty() && sheet == null) {
      return params;
    }
    Map<String, String> values =
        new HashMap<>(group == null ? valuesOfInput(ItemKey.path(key)) : params);
    ItemKey.values(key)
        .forEach(
            (name, value) ->
                values.put(name, names.contains(name) ? value : values.getOrDefault(name, value)));
    if (group != null) {
      values.put(GROUP, ItemKey.path(key));
    }
    names.forEach(name -> values.putIfAbsent(name, UNKNOWN));
    return values;
  }

  /** The template of a group's name, or null. */
  @Nullable Template group() {
    return group;
  }

  /** The key of the group that an input belongs to. */
  public String groupKey(String path) {
    FolderKey known = last;
    if (known != null
        && path.startsWith(known.folder)
        && path.indexOf('/', known.folder.length()) < 0) {
      return known.key;
    }
    String key = fillGroup(path);
    if (keyFollowsFolder) {
      last = new FolderKey(path.substring(0, path.lastIndexOf('/') + 1), key);
    }
    return key;
  }

  private String fillGroup(String path) {
    Values values = new Values(valuesOfInput(path), path, "", "");
    return groupKey(requireNonNull(group).fill(values), values);
  }

  /** The key of the group with this name, whose members have these captures. */
  String groupKey(String text, UnaryOperator<String> values) {
    StringBuilder key = new StringBuilder(text.startsWith("./") ? text.substring(2) : text);
    groupCaptures.forEach(name -> key.append(ItemKey.ofCapture(name, values.apply(name))));
    return key.toString();
  }

  /**
   * What each combination of the values of {@code each} adds to a key, in the order of keys. It is
   * empty without {@code each}.
   */
  public List<String> variants() {
    List<String> variants = List.of("");
    for (Map.Entry<String, List<String>> values : each.entrySet()) {
      if ((long) variants.size() * values.getValue().size() > MOST_VARIANTS) {
        throw StetException.invalid(
            "each",
            "it has more than "
                + MOST_VARIANTS
                + " combinations. Loop over the values in the command.");
      }
      variants =
          variants.stream()
              .flatMap(
                  start ->
                      values.getValue().stream()
                          .map(value -> start + ItemKey.ofEach(values.getKey(), value)))
              .toList();
    }
    return each.isEmpty()
        ? List.of()
        : variants.stream().distinct().sorted(Names.PATH_ORDER).toList();
  }

  private static void claim(String setting, String name, Set<String> taken) {
    if (!Template.isWord(name) || !taken.add(name)) {
      throw StetException.invalid(
          setting,
          "{"
              + name
              + "} cannot be a new placeholder. Its name must be a plain word that is not built in, and that params and match do not use already. Rename it.");
    }
  }
}
