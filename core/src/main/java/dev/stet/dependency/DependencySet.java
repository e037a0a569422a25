package dev.stet.dependency;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Dependencies that several items share. It holds those of its parent too. The texts of a fact
 * about a list are stored as such a set as well.
 *
 * @param id follows from the facts alone, so a set can be stored again with newer stamps
 * @param parent 0 for none
 */
public record DependencySet(long id, long parent, List<Dependency> members) {
  /** The set that says how the job's own commands left the files and names that they wrote. */
  public static final long OWN_WRITES = 1;

  /** The set of what the {@code after} line used. */
  public static final long AFTER = 2;

  /** The set of the recipe's files, which is kept for their stamps. */
  public static final long RECIPE_FILES = 3;

  /** The set of the endings of names that trials have shown to be harmless. */
  public static final long HARMLESS = 4;

  /** The sets that belong to the job as a whole. */
  public static final List<Long> OF_JOB = List.of(OWN_WRITES, AFTER, RECIPE_FILES, HARMLESS);

  /** The members of a set and its parents. An id that is not stored has none. */
  public static List<Dependency> membersOf(long id, Map<Long, DependencySet> sets) {
    List<Dependency> all = new ArrayList<>();
    for (DependencySet set = sets.get(id); set != null; set = sets.get(set.parent())) {
      all.addAll(set.members());
    }
    return all;
  }

  /** The id of the set that holds the texts of a fact about a list. */
  public static long idOfTexts(Dependency list) {
    return list.value().first();
  }

  static DependencySet ofTexts(Dependency list, List<String> texts) {
    return new DependencySet(
        idOfTexts(list),
        0,
        texts.stream()
            .map(text -> Dependency.of(text, Dependency.Kind.TEXT, Dependency.Role.PROJECT))
            .toList());
  }

  /** The texts of a fact about a list, or null if they are not on record. */
  static @Nullable List<String> textsOf(Dependency list, Map<Long, DependencySet> sets) {
    DependencySet set = sets.get(idOfTexts(list));
    return list.texts() != null || set == null
        ? list.texts()
        : set.members.stream().map(Dependency::name).toList();
  }
}
