package dev.stet.records.map;

import dev.stet.records.read.RawRecord;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.JsonValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds wanted fields among those of a record. An exact name wins over another spelling. */
final class FieldLookup {
  private static final int ABSENT = -1;
  private static final int TWICE = -2;

  /** Keeps a {@link FieldLookup} for each list of fields that a source has had. */
  static final class Cache {
    private static final int MAX_ENTRIES = 256;

    private final List<String> wanted;
    private final boolean withPaths;
    private final Map<List<String>, FieldLookup> known = new HashMap<>();
    private @Nullable List<String> lastNames;
    private @Nullable FieldLookup last;

    Cache(List<String> wanted) {
      this(wanted, true);
    }

    /** The lookups of a table's columns. Only those that a job declares can be paths. */
    Cache(TableLayout layout) {
      this(layout.columns().stream().map(ColumnSpec::from).toList(), !layout.isInferred());
    }

    private Cache(List<String> wanted, boolean withPaths) {
      this.withPaths = withPaths;
      this.wanted = wanted;
    }

    @SuppressWarnings("ReferenceEquality") // Readers reuse one list until the fields change.
    FieldLookup of(List<String> names) {
      if (last == null || names != lastNames) {
        if (known.size() == MAX_ENTRIES) {
          known.clear();
        }
        lastNames = names;
        last = known.computeIfAbsent(names, _ -> new FieldLookup(names, wanted, withPaths));
      }
      return last;
    }
  }

  private final int[] indexes;

  /** A job that asks for both id and Id tells them apart, so neither may stand for the other. */
  private final boolean[] exactOnly;

  private final List<List<String>> paths = new ArrayList<>();

  /**
   * Without {@code withPaths}, a dot is a part of a name, as in a column that was named after a
   * field.
   */
  private FieldLookup(List<String> names, List<String> wanted, boolean withPaths) {
    indexes = new int[wanted.size()];
    exactOnly = new boolean[wanted.size()];
    Map<String, Integer> exact = new HashMap<>();
    Map<String, Integer> folded = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      exact.merge(names.get(i), i, (_, _) -> TWICE);
      folded.merge(RawRecord.fold(names.get(i)), i, (_, _) -> TWICE);
    }
    Map<String, Set<String>> spellings =
        wanted.stream().collect(Collectors.groupingBy(RawRecord::fold, Collectors.toSet()));
    for (int i = 0; i < indexes.length; i++) {
      String name = wanted.get(i);
      exactOnly[i] = spellings.getOrDefault(RawRecord.fold(name), Set.of()).size() > 1;
      Map<String, Integer> others = exactOnly[i] ? Map.of() : folded;
      Function<String, Integer> find =
          part -> exact.getOrDefault(part, others.getOrDefault(RawRecord.fold(part), ABSENT));
      List<String> path = List.of(name);
      if (withPaths && find.apply(name) == ABSENT && name.contains(".")) {
        path = List.of(name.split("\\.", -1));
      }
      indexes[i] = find.apply(path.getFirst());
      paths.add(path.subList(1, path.size()));
    }
  }

  /** Whether the record has a wanted field, even if only as NULL. */
  boolean has(RawRecord raw, int wanted) {
    try {
      List<String> path = paths.get(wanted);
      if (path.isEmpty()) {
        return indexes[wanted] != ABSENT;
      }
      return value(raw, wanted) != null
          || (valueAt(raw, wanted, path.size() - 1) instanceof Map<?, ?> parent
              && parent.containsKey(path.getLast()));
    } catch (BadRecord e) {
      return true; // Mapping the record says what is wrong with it.
    }
  }

  /**
   * The index of the field that is or holds a wanted one, or a negative number if there is none.
   */
  int topIndex(int wanted) {
    return indexes[wanted] == TWICE ? 0 : indexes[wanted];
  }

  /** The index of a name in a list, or a negative number. */
  static int indexOf(List<String> names, String name) {
    int exact = names.indexOf(name);
    return exact >= 0 ? exact : new FieldLookup(names, List.of(name), false).indexes[0];
  }

  /** The index of a wanted field in the record. It is negative for a dotted path or no match. */
  int index(int wanted) {
    return paths.get(wanted).isEmpty() ? indexes[wanted] : ABSENT;
  }

  @Nullable Object value(RawRecord raw, int wanted) {
    return valueAt(raw, wanted, paths.get(wanted).size());
  }

  private @Nullable Object valueAt(RawRecord raw, int wanted, int depth) {
    int index = indexes[wanted];
    if (index == TWICE) {
      throw twice();
    }
    Object value = index == ABSENT ? null : raw.values()[index];
    List<String> path = paths.get(wanted);
    for (int i = 0; i < depth && value != null; i++) {
      value =
          child(
              value instanceof String text && i == 0 ? JsonValues.parse(text) : value,
              path.get(i),
              exactOnly[wanted]);
    }
    return value;
  }

  private static @Nullable Object child(@Nullable Object from, String name, boolean exactOnly) {
    if (from instanceof Map<?, ?> object) {
      if (exactOnly || object.containsKey(name)) {
        return object.get(name);
      }
      List<String> names = object.keySet().stream().map(String::valueOf).toList();
      int index = indexOf(names, name);
      if (index == TWICE) {
        throw twice();
      }
      return index == ABSENT ? null : object.get(names.get(index));
    }
    if (from instanceof List<?> array && name.matches("\\d{1,9}")) {
      int index = Integer.parseInt(name);
      return index < array.size() ? array.get(index) : null;
    }
    if (from == null) {
      return null;
    }
    throw BadRecord.of(ValueConverter.text(from), "is not an object, so it has no field " + name);
  }

  private static BadRecord twice() {
    return new BadRecord("two fields have this name. Rename one, or spell its from exactly");
  }
}
