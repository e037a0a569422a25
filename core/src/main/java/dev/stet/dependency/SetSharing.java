package dev.stet.dependency;

import dev.stet.files.Ids;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Splits each item's dependencies into a set that it shares and a few of its own, so that the
 * manifest grows with what differs between items. One thread uses it.
 */
public final class SetSharing {
  /** So few dependencies are cheaper in an entry than in a set. */
  private static final int FEW = 4;

  private static final int MOST_CANDIDATES = 16;

  /** A set that is made from one item alone may serve no other, and all sets are held in memory. */
  private static final int MOST_GUESSES = 4;

  /** Stores a new set. It must be stored before an entry that refers to it. */
  @FunctionalInterface
  public interface Store {
    void put(DependencySet set) throws IOException;
  }

  /** A set with the members of its parents. */
  private record Candidate(long id, Set<Dependency> all) {}

  private static final Candidate EMPTY = new Candidate(0, Set.of());

  private final Map<Long, DependencySet> sets;
  private final Store store;
  private final Deque<Candidate> candidates = new ArrayDeque<>();
  private Set<Dependency> previousOwn = Set.of();
  private int guesses;
  private FoundDependencies last = FoundDependencies.NONE;
  private Dependencies ofLast = Dependencies.NONE;

  public SetSharing(Map<Long, DependencySet> sets, Store store) {
    this.sets = sets;
    this.store = store;
  }

  @SuppressWarnings("ReferenceEquality") // The items of a batch mostly have the very same object.
  public Dependencies share(FoundDependencies found) throws IOException {
    if (found != last) {
      ofLast = split(found);
      last = found;
    }
    return ofLast;
  }

  private Dependencies split(FoundDependencies found) throws IOException {
    storeTexts(found.all());
    List<Dependency> own = new ArrayList<>(found.named());
    if (found.others().size() <= FEW) {
      own.addAll(found.others());
      return own.isEmpty() && found.coverage() == Coverage.OFF
          ? Dependencies.NONE
          : new Dependencies(0, List.copyOf(own), found.coverage());
    }
    Set<Dependency> rest = new LinkedHashSet<>(found.others());
    Candidate base = largestSubset(rest);
    base.all.forEach(rest::remove);
    if (rest.size() > FEW) {
      List<Dependency> common = largestOverlap(rest);
      if (common.size() > FEW || guesses++ < MOST_GUESSES) {
        base = extend(base, common.size() > FEW ? common : List.copyOf(rest));
        base.all.forEach(rest::remove);
      }
      previousOwn = rest;
    }
    own.addAll(rest);
    return new Dependencies(base.id, List.copyOf(own), found.coverage());
  }

  /**
   * Stores the texts of the facts about lists. They too must be stored before what refers to them.
   */
  public void storeTexts(List<Dependency> facts) throws IOException {
    for (Dependency fact : facts) {
      List<String> texts = fact.texts();
      if (texts != null && !sets.containsKey(DependencySet.idOfTexts(fact))) {
        store.put(DependencySet.ofTexts(fact, texts));
      }
    }
  }

  private Candidate largestSubset(Set<Dependency> all) {
    if (candidates.isEmpty()) {
      loadCandidates(all);
    }
    Candidate best = EMPTY;
    for (Candidate each : candidates) {
      if (all.size() - best.all.size() > FEW
          && each.all.size() > best.all.size()
          && all.containsAll(each.all)) {
        best = each;
      }
    }
    if (best.id != 0) {
      promote(best);
    }
    return best;
  }

  /** Starts with the stored sets that have most in common with this run's first item. */
  private void loadCandidates(Set<Dependency> first) {
    Map<Long, Long> overlaps = new HashMap<>();
    for (DependencySet set : sets.values()) {
      if (!DependencySet.OF_JOB.contains(set.id())) {
        overlaps.put(set.id(), set.members().stream().filter(first::contains).count());
      }
    }
    overlaps.entrySet().stream()
        .filter(each -> each.getValue() > 0)
        .sorted(Map.Entry.<Long, Long>comparingByValue().reversed())
        .limit(MOST_CANDIDATES)
        .forEach(
            each ->
                candidates.add(
                    new Candidate(
                        each.getKey(),
                        new HashSet<>(DependencySet.membersOf(each.getKey(), sets)))));
  }

  /** What the rest has in common with a known set, or else with the item before. */
  private List<Dependency> largestOverlap(Set<Dependency> rest) {
    List<Dependency> largest = List.of();
    for (Candidate each : candidates) {
      List<Dependency> common = rest.stream().filter(each.all::contains).toList();
      largest = common.size() > largest.size() ? common : largest;
    }
    return largest.size() > FEW ? largest : rest.stream().filter(previousOwn::contains).toList();
  }

  private Candidate extend(Candidate parent, List<Dependency> members) throws IOException {
    List<String> fields = new ArrayList<>();
    members.forEach(
        each -> fields.add(each.name() + '\0' + each.kind() + each.role() + each.value().hex()));
    Collections.sort(fields);
    fields.add(Ids.hex(parent.id));
    Candidate extended = new Candidate(Ids.of(fields), new HashSet<>(parent.all));
    extended.all.addAll(members);
    if (!sets.containsKey(extended.id)) {
      store.put(new DependencySet(extended.id, parent.id, members));
    }
    promote(extended);
    return extended;
  }

  private void promote(Candidate candidate) {
    candidates.removeIf(each -> each.id == candidate.id);
    candidates.addFirst(candidate);
    if (candidates.size() > MOST_CANDIDATES) {
      candidates.removeLast();
    }
  }
}
