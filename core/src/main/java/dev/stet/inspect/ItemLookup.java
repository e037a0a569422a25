package dev.stet.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputScope;
import dev.stet.report.Reason;
import dev.stet.store.Destination;
import dev.stet.store.Found;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.Selection;
import dev.stet.store.Walk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the item that a user's path stands for. The path is its input, a member of that, or an
 * output.
 */
public record ItemLookup(InputScope scope, Destination destination, Manifest manifest) {
  /**
   * An item that was asked for.
   *
   * @param input null if the walk does not yield it
   * @param entry null if it has no record
   */
  record Match(String key, @Nullable Input input, @Nullable Entry entry) {}

  /** Returns no item, one, or under {@code each} all those of one input. */
  List<Match> find(Path given) throws IOException, InterruptedException {
    String asOutput = destination.hasOutputs() ? nameUnder(destination.locate(""), given) : null;
    if (asOutput != null && destination.isInPlace()) {
      // The inputs lie in the job's folder too, so only a record or a template shows an output.
      List<Match> makers = ofOutput(asOutput);
      if (!makers.isEmpty()) {
        return makers;
      }
      asOutput = null;
    }
    String asInput =
        asOutput != null && given.isAbsolute() ? null : nameUnder(scope.source().locate(""), given);
    List<Match> matches = asInput == null ? List.of() : ofInput(asInput);
    return matches.isEmpty() && asOutput != null ? ofOutput(asOutput) : matches;
  }

  /** The entries of the items that a path stands for. One without a record gets an empty entry. */
  public List<Entry> entries(Path given) throws IOException, InterruptedException {
    return find(given).stream()
        .filter(match -> match.input != null || match.entry != null)
        .map(match -> requireNonNullElse(match.entry, Entry.waiting(match.key)))
        .toList();
  }

  /** The items that a path stands for, as work that is asked for whatever their state. */
  public List<DueItem> forced(Path given) throws IOException, InterruptedException {
    List<DueItem> items = new ArrayList<>();
    for (Match match : find(given)) {
      if (match.input != null) {
        items.add(
            new DueItem(
                match.input,
                requireNonNullElse(match.entry, Entry.waiting(match.key)),
                Reason.FORCED,
                null,
                null,
                false));
      }
    }
    return items;
  }

  /** Picks so many of the items that have a record, each with the same chance. */
  public List<DueItem> sample(int count) throws IOException, InterruptedException {
    List<DueItem> picked = new ArrayList<>();
    long seen = 0;
    Entries entries = manifest.entries();
    Entry entry = entries.next();
    Walk walk = scope.walk(scope.selection(), Set.of());
    for (Found found = walk.next(); found != null; found = walk.next()) {
      while (found instanceof Input
          && entry != null
          && Names.PATH_ORDER.compare(entry.key(), found.key()) < 0) {
        entry = entries.next();
      }
      if (found instanceof Input input
          && entry != null
          && entry.key().equals(input.key())
          && entry.made() != null
          && scope.selection().isWithinLimit(input.path())) {
        long place = ThreadLocalRandom.current().nextLong(++seen);
        DueItem item = new DueItem(input, entry, Reason.FORCED, null, null, false);
        if (picked.size() < count) {
          picked.add(item);
        } else if (place < count) {
          picked.set((int) place, item);
        }
      }
    }
    return picked;
  }

  List<Match> ofKey(String key) throws IOException, InterruptedException {
    List<Match> matches =
        walk(scope.selection().towards(ItemKey.path(key)), input -> input.key().equals(key));
    Entry entry = manifest.find(key);
    return matches.isEmpty() && entry != null ? List.of(new Match(key, null, entry)) : matches;
  }

  private List<Match> ofInput(String name) throws IOException, InterruptedException {
    List<Match> holders =
        walk(
            scope.selection().towards(name),
            input -> input.path().equals(name) || holds(input, name));
    List<Match> exact =
        holders.stream().filter(match -> ItemKey.path(match.key).equals(name)).toList();
    if (!holders.isEmpty()) {
      return exact.isEmpty() ? holders : exact;
    }
    Entry entry = manifest.find(name);
    if (entry != null || Files.isRegularFile(scope.source().locate(name))) {
      return List.of(new Match(name, null, entry));
    }
    return ofEntry(
        each ->
            ItemKey.path(each.key()).equals(name)
                || (each.made() != null
                    && each.made().reading().groupMembers().stream()
                        .anyMatch(member -> member.name().equals(name))));
  }

  private List<Match> ofOutput(String name) throws IOException, InterruptedException {
    List<Match> recorded =
        ofEntry(
            entry ->
                entry.outputNames().contains(name)
                    || entry.outputs().stream().anyMatch(output -> output.name().equals(name)));
    return recorded.isEmpty()
        ? walk(
            scope.selection(),
            input ->
                Names.isWithin(name, destination.mainOutput(input.key()))
                    || destination.madeInPlace(input.key()).stream()
                        .anyMatch(path -> path.covers(name)))
        : recorded;
  }

  private List<Match> ofEntry(Predicate<Entry> wanted) throws IOException, InterruptedException {
    Entries entries = manifest.entries();
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      if (wanted.test(entry)) {
        return ofKey(entry.key());
      }
    }
    return List.of();
  }

  private List<Match> walk(Selection selection, Predicate<Input> wanted)
      throws IOException, InterruptedException {
    List<Match> matches = new ArrayList<>();
    Walk walk = scope.walk(selection, Set.of());
    for (Found found = walk.next(); found != null; found = walk.next()) {
      if (found instanceof Input input && wanted.test(input)) {
        matches.add(new Match(input.key(), input, manifest.find(input.key())));
      }
    }
    return matches;
  }

  private static boolean holds(Input input, String name) {
    if (input.isGroup()) {
      return input.group().stream().anyMatch(member -> holds(member, name));
    }
    return Names.isWithin(name, input.path())
        || (!input.folder()
            && input.members().stream()
                .anyMatch(
                    member ->
                        name.equals(
                            Names.normalize(
                                Names.join(Names.folder(input.path()), member.name())))));
  }

  private static @Nullable String nameUnder(Path folder, Path given) {
    return RealPaths.nameUnder(folder, folder.resolve(given).normalize()).orElse(null);
  }
}
