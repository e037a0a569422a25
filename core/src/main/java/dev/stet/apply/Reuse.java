package dev.stet.apply;

import static java.util.Objects.requireNonNull;

import dev.stet.cache.CachedFile;
import dev.stet.cache.CachedResult;
import dev.stet.cache.Restorer;
import dev.stet.dependency.DependencyInference;
import dev.stet.dependency.FoundDependencies;
import dev.stet.execute.Outcome;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.CurrentRecipe;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputRules;
import dev.stet.process.Deadline;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.ListedFile;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Serves a due input from the outputs of another entry that has its content, as a cache would. */
public record Reuse(
    Manifest manifest,
    Source source,
    Destination destination,
    CurrentRecipe recipe,
    DependencyInference dependencies,
    InputRules rules,
    Readers readers) {
  /**
   * Donors with other dependencies may be many, and looking at all for each input would be
   * quadratic.
   */
  private static final int MOST_DONORS_PASSED = 16;

  /**
   * What an input shares with the entries that it can copy from. The extension often picks the
   * format.
   */
  private record ReusableContent(
      Digest digest, List<Reading.Part> parts, String extension, String variant) {
    ReusableContent(Reading reading, String main, String key) {
      this(
          reading.digest(),
          reading.groupMembers().isEmpty() ? reading.parts() : List.of(),
          Names.extension(main),
          ItemKey.variant(key));
    }
  }

  public List<Outcome.Made> stage(List<DueItem> items, Staging staging, Deadline maxTime)
      throws IOException, InterruptedException {
    List<DueItem> wanting =
        items.stream()
            .filter(
                item ->
                    item.reason() != Reason.FORCED
                        && !item.unconfirmed()
                        && rules.refusal(item.input()) == null)
            .toList();
    if (wanting.isEmpty()) {
      return List.of();
    }
    Set<Long> wantedSizes =
        wanting.stream().map(item -> item.input().stamp().size()).collect(Collectors.toSet());
    Set<Long> sizes = new HashSet<>();
    Map<ReusableContent, Queue<Entry>> donors = new HashMap<>();
    manifest.forEachOfSizes(
        wantedSizes,
        entry -> {
          Entry.Made made = entry.made();
          if (made != null
              && entry.status() == Entry.Status.DONE
              && !entry.forced()
              && !entry.outputs().isEmpty()
              && recipe.matches(made)) {
            sizes.add(entry.size());
            donors
                .computeIfAbsent(
                    new ReusableContent(made.reading(), made.output(), entry.key()),
                    _ -> new ConcurrentLinkedQueue<>())
                .add(entry);
          }
        });
    Outcome.@Nullable Made[] copies = new Outcome.Made[wanting.size()];
    readers.forEach(
        copies.length,
        1,
        i -> {
          if (sizes.contains(wanting.get(i).input().stamp().size()) && !maxTime.isOver()) {
            copies[i] = copy(wanting.get(i), donors, staging);
          }
        });
    List<Outcome.Made> staged = new ArrayList<>();
    for (Outcome.Made copy : copies) {
      if (copy != null) {
        staged.add(copy);
      }
    }
    return staged;
  }

  /**
   * Returns null if there is nothing sound to copy. The command then runs, and meets any fault
   * itself.
   */
  private Outcome.@Nullable Made copy(
      DueItem item, Map<ReusableContent, Queue<Entry>> donors, Staging staging) {
    try {
      Reading reading =
          item.reading() != null ? item.reading() : source.read(item.input(), item.lastReading());
      Queue<Entry> alike =
          donors.getOrDefault(
              new ReusableContent(reading, destination.mainOutput(item.key()), item.key()),
              new ArrayDeque<>());
      int passedOver = 0;
      for (Entry donor : alike) {
        FoundDependencies found =
            dependencies.forCopy(ItemKey.path(donor.key()), donor.dependencies(), item.input());
        if (found == null && ++passedOver == MOST_DONORS_PASSED) {
          return null;
        }
        Outcome.Made made =
            found == null || donor.key().equals(item.key())
                ? null
                : copy(item, reading, found, donor, staging);
        if (made != null) {
          return made;
        }
        if (found != null) {
          // A donor whose files fail one input would fail all, and trying it for each would be
          // quadratic.
          dropFirst(alike, donor);
        }
      }
      return null;
    } catch (IOException _) {
      return null;
    }
  }

  private static void dropFirst(Queue<Entry> donors, Entry donor) {
    synchronized (donors) {
      if (donors.peek() != null && requireNonNull(donors.peek()).key().equals(donor.key())) {
        donors.remove();
      }
    }
  }

  private Outcome.@Nullable Made copy(
      DueItem item, Reading reading, FoundDependencies found, Entry donor, Staging staging)
      throws IOException {
    List<CachedFile> files =
        CachedFile.allOf(destination, requireNonNull(donor.made()).output(), donor.outputs());
    if (files == null) {
      return null;
    }
    Map<String, Output> outputs = new HashMap<>();
    donor.outputs().forEach(output -> outputs.put(output.name(), output));
    Restorer.Content content =
        (file, to) ->
            destination.files().fetch(ListedFile.of(requireNonNull(outputs.get(file.name()))), to);
    return new Restorer(destination, staging)
        .stage(
            item,
            new Restorer.Hit(CachedResult.of(donor, files), content, reading, found),
            Result.REUSED);
  }
}
