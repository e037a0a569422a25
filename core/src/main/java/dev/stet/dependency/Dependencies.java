package dev.stet.dependency;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The dependencies of one item, as its entry stores them.
 *
 * @param shared the id of a {@link DependencySet}, or 0
 * @param own the others. Named files are always among these.
 */
public record Dependencies(long shared, List<Dependency> own, Coverage coverage) {
  public static final Dependencies NONE = new Dependencies(0, List.of(), Coverage.OFF);

  public boolean isEmpty() {
    return shared == 0 && own.isEmpty();
  }

  /** All of them, given the stored sets. */
  public List<Dependency> all(Map<Long, DependencySet> sets) {
    List<Dependency> all = new ArrayList<>(own);
    all.addAll(DependencySet.membersOf(shared, sets));
    all.removeIf(each -> each.kind() == Dependency.Kind.WRITTEN);
    return all;
  }
}
