package dev.stet.records.map;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns for which a file gives no value, not even an empty one. Such a column reads as
 * NULL, which must not replace a stored value. It serves one reading of one file.
 */
public final class AbsentFields {
  private final Mapping mapping;
  private final TableLayout layout;
  private final FieldLookup.Cache lookups;

  /** The columns that are not optional, and not in the key. */
  private final List<Integer> watched;

  private List<Integer> unseen;
  private @Nullable List<String> lastNames;
  private List<String> named = List.of();

  public AbsentFields(Mapping mapping, TableLayout layout) {
    this.mapping = mapping;
    this.layout = layout;
    lookups = new FieldLookup.Cache(layout);
    watched =
        IntStream.range(0, layout.columns().size())
            .filter(
                column ->
                    !layout.isKey(column)
                        && !mapping.isOptional(layout.columns().get(column).from()))
            .boxed()
            .toList();
    // Which fields a function makes a column from is not known.
    unseen = mapping.function() == null ? watched : List.of();
  }

  /** Takes note of a record's fields, and returns the columns that no record so far has had. */
  public List<Integer> see(List<String> names) {
    if (!unseen.isEmpty()) {
      FieldLookup lookup = lookupOf(names);
      for (int column : unseen) {
        if (lookup.topIndex(column) >= 0) {
          unseen = unseen.stream().filter(each -> lookup.topIndex(each) < 0).toList();
          break;
        }
      }
    }
    return unseen;
  }

  public List<Integer> unseen() {
    return unseen;
  }

  /** The columns whose cells a short row lacks. */
  public List<Integer> beyond(List<String> names, int cells, Row row) {
    FieldLookup lookup = lookupOf(names);
    return watched.stream()
        .filter(
            column ->
                mapping.function() == null
                    ? lookup.topIndex(column) >= cells
                    : row.values()[column] == null)
        .toList();
  }

  public String fieldOf(int column) {
    return layout.columns().get(column).from();
  }

  @SuppressWarnings("ReferenceEquality") // Readers reuse one list until the fields change.
  private FieldLookup lookupOf(List<String> names) {
    if (names != lastNames) {
      lastNames = names;
      named =
          names.contains("")
              ? IntStream.range(0, names.size()).mapToObj(i -> RowMapper.named(names, i)).toList()
              : names;
    }
    return lookups.of(named);
  }
}
