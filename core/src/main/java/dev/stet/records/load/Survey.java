package dev.stet.records.load;

import dev.stet.records.load.Inbox.Arrival;
import dev.stet.records.load.Step.Reason;
import dev.stet.records.store.Delivery;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.Tally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Today's files, each matched with the delivery that it was, if any. It writes nothing. */
public final class Survey {
  /** How many files that have just left a new one is held against, as their rotated log. */
  private static final int MOST_ROTATED = 4;

  /** A file, and the delivery that it is or that it starts with. */
  record Match(Arrival arrival, @Nullable Delivery known, boolean replaces) {
    boolean isLoaded() {
      return known != null && known.digest().equals(arrival.digest());
    }

    boolean isMoved() {
      return known != null
          && (!known.path().equals(arrival.path()) || known.state() != Delivery.State.PRESENT);
    }

    Reason reason() {
      if (known == null || arrival.problem() != null) {
        return replaces ? Reason.CHANGED : Reason.NEW;
      }
      return Reason.GROWN;
    }
  }

  private final List<Arrival> arrivals;
  private final List<Match> matches = new ArrayList<>();
  private final Map<Long, Delivery> unmatched = new LinkedHashMap<>();
  private final Map<String, Delivery> found = new HashMap<>();

  public Survey(Inbox inbox, List<Delivery> recorded, Consumer<String> warnings) {
    this(inbox.arrivals(warnings), recorded);
  }

  /** The files of an earlier survey, as they were then. */
  public Survey(Survey earlier, List<Delivery> recorded) {
    this(earlier.arrivals, recorded);
  }

  private Survey(List<Arrival> arrivals, List<Delivery> recorded) {
    this.arrivals = arrivals;
    Map<String, Delivery> byPath = new HashMap<>();
    for (Delivery each : recorded) {
      unmatched.put(each.id(), each);
      if (each.state() != Delivery.State.OVERWRITTEN) {
        byPath.put(each.path(), each);
      }
    }
    for (Arrival arrival : arrivals) {
      Delivery there = byPath.get(arrival.path());
      if (there != null && (arrival.problem() != null || continues(arrival, there))) {
        match(arrival, there);
      }
    }
    matchRenamed();
    for (Arrival arrival : arrivals) {
      matches.add(
          new Match(arrival, found.get(arrival.path()), byPath.containsKey(arrival.path())));
    }
  }

  /**
   * A copy, or content that left in an earlier run and is back under a new name, is a new delivery.
   */
  private void matchRenamed() {
    Map<String, List<Delivery>> byDigest =
        justLeft().stream().collect(Collectors.groupingBy(Delivery::digest));
    for (Arrival arrival : arrivals) {
      List<Delivery> same = byDigest.getOrDefault(arrival.digest(), List.of());
      if (!found.containsKey(arrival.path()) && !same.isEmpty()) {
        match(arrival, same.removeFirst());
      }
    }
    List<Delivery> latest = justLeft().reversed().stream().limit(MOST_ROTATED).toList();
    for (Arrival arrival : arrivals) {
      for (Delivery each : latest) {
        if (!found.containsKey(arrival.path())
            && unmatched.containsKey(each.id())
            && continues(arrival, each)) {
          match(arrival, each);
        }
      }
    }
  }

  private List<Delivery> justLeft() {
    return unmatched.values().stream()
        .filter(each -> each.state() == Delivery.State.PRESENT)
        .toList();
  }

  private void match(Arrival arrival, Delivery known) {
    found.put(arrival.path(), known);
    unmatched.remove(known.id());
  }

  private static boolean continues(Arrival arrival, Delivery known) {
    try {
      return arrival.length() > known.length()
          ? arrival.startsWith(known.digest(), known.length())
          : arrival.digest().equals(known.digest());
    } catch (IOException e) {
      Interrupts.check();
      return false; // Reading it whole will fail too, and say why.
    }
  }

  List<Match> matches() {
    return matches;
  }

  /** The deliveries whose content no file has any more. */
  public Collection<Delivery> gone() {
    return unmatched.values();
  }

  /** What a run would read. */
  public List<Step> due(boolean rebuild) {
    return matches.stream()
        .filter(match -> rebuild || !match.isLoaded())
        .map(
            match ->
                new Step(
                    match.arrival().path(),
                    rebuild ? Reason.REBUILD : match.reason(),
                    new Tally(),
                    match.arrival().problem()))
        .toList();
  }
}
