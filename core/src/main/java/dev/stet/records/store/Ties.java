package dev.stet.records.store;

import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.value.Accepted;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Notes the rows that no cursor decided, so that a run can say where the order of loading did. */
public final class Ties {
  private final Map<Long, String> keyByLoad = new TreeMap<>();
  private final Map<Long, String> rowByLoad = new HashMap<>();

  /** Looks at the versions of one key, in order. */
  void note(TableLayout layout, @Nullable Row held, List<Row> versions) {
    Row holds = held;
    for (Row version : versions) {
      if (holds != null
          && version.load() != Row.UNKNOWN
          && version.sameCursor(holds)
          && version.replaces(holds)
          && !KeyChange.looksSame(layout, holds, version)) {
        keyByLoad.computeIfAbsent(holds.load(), _ -> String.join(", ", layout.keyText(version)));
        if (!version.deleted() && !holds.deleted()) {
          rowByLoad.computeIfAbsent(holds.load(), _ -> String.join(", ", layout.keyText(version)));
        }
      }
      holds = version.replaces(holds) ? version : holds;
    }
  }

  /** For each load that lost a version to a later one of the same cursor, one such key. */
  public Map<Long, String> overridden() {
    return keyByLoad;
  }

  /**
   * Names a key for which these loads of one source have different records. A deletion is no such
   * record.
   */
  public Optional<String> repeatedKey(Collection<Long> ownLoads) {
    return ownLoads.stream()
        .map(rowByLoad::get)
        .filter(Objects::nonNull)
        .findFirst()
        .map(
            key ->
                "it has different records for one key, such as "
                    + key
                    + ", and only one can be kept. If they are different things, correct the key. If they are versions, name a cursor, or keep the last with "
                    + Accepted.REPEATED_KEYS.setting());
  }
}
