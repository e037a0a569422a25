package dev.stet.dependency;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The dependencies that one try of an item turned out to have.
 *
 * @param named the named files that exist, and marks for those that the command wrote
 * @param others all that was reported or traced, and the variables
 * @param written the files that the command wrote and left outside its private folder
 * @param maybeEdited those of them that another program may have written instead
 * @param scratch the paths that it overwrote and read, without making sure that they were its own
 */
public record FoundDependencies(
    List<Dependency> named,
    List<Dependency> others,
    Coverage coverage,
    List<String> written,
    List<String> maybeEdited,
    List<String> scratch) {
  public static final FoundDependencies NONE =
      new FoundDependencies(List.of(), List.of(), Coverage.OFF);

  public FoundDependencies(List<Dependency> named, List<Dependency> others, Coverage coverage) {
    this(named, others, coverage, List.of(), List.of(), List.of());
  }

  public List<Dependency> all() {
    List<Dependency> all = new ArrayList<>(named);
    all.addAll(others);
    return all;
  }

  /**
   * Whether one of these facts has another answer among the earlier ones, or is a file that they
   * lack.
   */
  public boolean contradicts(List<Dependency> earlier) {
    Map<String, Dependency> byKey = new HashMap<>();
    earlier.forEach(fact -> byKey.put(fact.key(), fact));
    return all().stream()
        .filter(
            fact -> !fact.isListing() || (fact.kind() == Dependency.Kind.NAMES && !fact.isSystem()))
        .filter(fact -> fact.role() != Dependency.Role.SCANNED)
        .anyMatch(
            fact ->
                byKey.containsKey(fact.key())
                    ? !fact.agreesWith(byKey.get(fact.key()))
                    : fact.isFile() && !fact.isSystem());
  }

  public FoundDependencies plus(List<Dependency> more) {
    List<Dependency> extended = new ArrayList<>(others);
    extended.addAll(more);
    return with(named, extended);
  }

  FoundDependencies with(List<Dependency> otherNamed, List<Dependency> rest) {
    return new FoundDependencies(otherNamed, rest, coverage, written, maybeEdited, scratch);
  }
}
