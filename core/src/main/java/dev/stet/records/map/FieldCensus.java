package dev.stet.records.map;

import dev.stet.files.Json;
import dev.stet.job.Spelling;
import dev.stet.records.read.RawRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields that a job names and that no record has had. Such a field reads as NULL, so a
 * mistyped name would pass unnoticed.
 */
public final class FieldCensus {
  private static final int MAX_NAMES = 2000;
  private static final int RECORDS_SEARCHED = 100;

  private static final Pattern MARKS_DELETION = Pattern.compile("(?is).*(delet|remov|tombstone).*");

  private final Mapping mapping;
  private final List<String> wanted;
  private final FieldLookup.Cache lookups;
  private final Set<String> seen;
  private final Set<String> names = new LinkedHashSet<>();
  private final List<Integer> unseen = new ArrayList<>();
  private @Nullable List<String> lastNames;
  private long records;

  /** Starts with the fields that earlier runs have seen. */
  public FieldCensus(Mapping mapping, Collection<String> seenBefore) {
    wanted =
        Stream.concat(
                mapping.columns().stream().map(ColumnSpec::from),
                Stream.ofNullable(mapping.deleted()))
            .distinct()
            .filter(field -> !mapping.isOptional(field))
            .toList();
    this.mapping = mapping;
    lookups = new FieldLookup.Cache(wanted);
    seen = new TreeSet<>(seenBefore);
    IntStream.range(0, wanted.size())
        .filter(i -> !seen.contains(wanted.get(i)))
        .forEach(unseen::add);
  }

  @SuppressWarnings("ReferenceEquality") // Readers reuse one list until the fields change.
  public void count(RawRecord raw) {
    if (unseen.isEmpty()) {
      return;
    }
    FieldLookup lookup = lookups.of(raw.names());
    for (int i = unseen.size() - 1; i >= 0; i--) {
      int field = unseen.get(i);
      if (lookup.has(raw, field)) {
        seen.add(wanted.get(field));
        unseen.remove(Integer.valueOf(field));
      }
    }
    if (records++ < RECORDS_SEARCHED || raw.names() != lastNames) {
      lastNames = raw.names();
      addNames("", raw.fields());
    }
  }

  private void addNames(String prefix, Map<?, ?> fields) {
    fields.forEach(
        (name, value) -> {
          if (names.size() < MAX_NAMES) {
            names.add(prefix + name);
            if (value instanceof Map<?, ?> inner) {
              addNames(prefix + name + ".", inner);
            }
          }
        });
  }

  public boolean hasSeenAll() {
    return unseen.isEmpty();
  }

  public Set<String> seen() {
    return Collections.unmodifiableSet(seen);
  }

  /** Names the fields that no record has had, so that loading would lose their values. */
  public Optional<String> objection() {
    List<String> unused = names.stream().filter(name -> !seen.contains(name)).toList();
    List<String> missed = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    for (int index : unseen) {
      String field = wanted.get(index);
      // Many nights may pass without a deletion, so that field is missed only beside a likely one.
      boolean isColumn = mapping.columns().stream().anyMatch(column -> column.from().equals(field));
      List<String> likely =
          isColumn ? unused : unused.stream().filter(name -> isLikeDeleted(name, field)).toList();
      if (records > 0 && (isColumn || !likely.isEmpty())) {
        String hint = isColumn ? Spelling.suggest(field, likely) : Spelling.ask(likely);
        text.append(missed.isEmpty() ? "no" : "No")
            .append(" record has the field " + field + "." + hint + " ");
        missed.add(field);
      }
    }
    return missed.isEmpty()
        ? Optional.empty()
        : Optional.of(text + "If a field is only rare, list it: optional = " + Json.write(missed));
  }

  private static boolean isLikeDeleted(String name, String field) {
    return MARKS_DELETION.matcher(name).matches()
        || RawRecord.fold(name).contains(RawRecord.fold(field));
  }

  /** A sentence for the field of deletions, if records were counted and none had it. */
  public Optional<String> warning() {
    return Optional.ofNullable(mapping.deleted())
        .filter(
            field -> records > 0 && unseen.contains(wanted.indexOf(field)) && objection().isEmpty())
        .map(field -> "no record so far has the field " + field + ", so none was deleted.");
  }
}
