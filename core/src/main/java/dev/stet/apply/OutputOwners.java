package dev.stet.apply;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Names;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.OutputNames;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.JobFolders;
import dev.stet.store.Output;
import dev.stet.store.Publisher;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one item from replacing another's files. The index of all outputs is built only if it is
 * needed.
 */
public final class OutputOwners implements Publisher.Owners {
  /** A recorded file, the input whose entry lists it, and whether that input is gone. */
  private record Holding(String input, Output output, boolean kept) {}

  private final Manifest manifest;
  private final Destination destination;
  private final JobFolders folders;
  private final OutputNames names;
  private final Predicate<Entry.Made> isOfRecipe;
  private final Map<String, Entry> dueEntries = new HashMap<>();
  private final Set<String> claimed = new HashSet<>();

  /**
   * The files that this batch has given up. An entry goes on listing its old files until the whole
   * batch is published, and the index may be built in that time.
   */
  private final Set<String> released = new HashSet<>();

  private @Nullable NavigableMap<String, Holding> index;
  private @Nullable Set<String> ofOtherJobs;
  private @Nullable Boolean ignoresCase;

  /** {@code isOfRecipe} says whether a result was made with today's recipe. */
  public OutputOwners(
      Manifest manifest,
      Destination destination,
      OutputNames names,
      Predicate<Entry.Made> isOfRecipe,
      JobFolders folders) {
    this.folders = folders;
    this.manifest = manifest;
    this.destination = destination;
    this.isOfRecipe = isOfRecipe;
    this.names = names;
  }

  /** Notes items that are about to be redone. */
  public void expect(List<DueItem> items) {
    items.forEach(item -> dueEntries.put(item.key(), item.entry()));
  }

  /** Says that pruning has changed the records. */
  void forgetIndex() {
    index = null;
  }

  /**
   * Takes these files for an entry, or fails if one of them is another's.
   *
   * @param beforeLoss is told of each other entry that is about to give up files
   * @return the entry, which now also owns the files that other entries gave up to it
   */
  public Entry claim(Entry entry, List<Output> outputs, Consumer<Entry> beforeLoss)
      throws IOException {
    String main = destination.mainOutput(entry.key());
    Set<String> owned = entry.outputs().stream().map(Output::name).collect(Collectors.toSet());
    Set<String> coming = new HashSet<>();
    Set<Holding> inTheWay = new LinkedHashSet<>();
    for (Output output : outputs) {
      coming.add(key(output.name()));
      if (!output.isFolder() && !owned.contains(output.name())) {
        inTheWay.addAll(inTheWay(entry.key(), output.name()));
      }
    }
    if (names.contested().contains(main)) {
      inTheWay.addAll(below(main));
    }
    Map<String, List<Holding>> byHolder = new LinkedHashMap<>();
    for (Holding holding : inTheWay) {
      // A kept output is replaced by an output of its name, but is never deleted to make room.
      boolean stays =
          holding.kept
              && !coming.contains(key(holding.output.name()))
              && !destination.mainOutput(holding.input).equals(main);
      if (!holding.input.equals(entry.key()) && !stays) {
        if (!givesWay(holding, main)) {
          throw taken(holding.output.name(), holding.input);
        }
        byHolder.computeIfAbsent(holding.input, _ -> new ArrayList<>()).add(holding);
      }
    }
    List<Output> inherited = new ArrayList<>(entry.outputs());
    for (Map.Entry<String, List<Holding>> holder : byHolder.entrySet()) {
      inherited.addAll(releaseOutputs(holder.getKey(), holder.getValue(), main, beforeLoss));
    }
    claimed.addAll(coming);
    for (Output output : Stream.concat(inherited.stream(), outputs.stream()).toList()) {
      if (index != null) {
        index.put(key(output.name()), new Holding(entry.key(), output, false));
      }
    }
    return entry.with(inherited);
  }

  /** Whether a current input has made this file, or is about to make it. */
  @Override
  public boolean isOwned(String name) throws IOException {
    String main = names.holding(name);
    Holding holding = name.equals(main) ? null : index().get(key(name));
    return name.equals(main) || (holding != null && !holding.kept);
  }

  @Override
  public boolean isRecorded(String name) throws IOException {
    if (isOwned(name) || index().containsKey(key(name))) {
      return true;
    }
    if (ofOtherJobs == null) {
      Set<String> all = new HashSet<>();
      for (Path state : folders.otherStates()) {
        try (Manifest other = Manifest.readOrEmpty(state)) {
          other.forEach(entry -> entry.outputs().forEach(output -> all.add(output.name())));
        }
      }
      ofOtherJobs = all;
    }
    return ofOtherJobs.contains(name);
  }

  /** One spelling for all the names of one file. */
  String key(String name) throws IOException {
    return ignoresCase() ? Names.folded(name) : name;
  }

  /** Notes that no entry owns this file any more. */
  void release(String name) throws IOException {
    released.add(key(name));
    if (index != null) {
      index.remove(key(name));
    }
  }

  /** Says that the manifest knows of every file that was released. */
  void endBatch() {
    released.clear();
  }

  /** The recorded files at, above and below a name. */
  private List<Holding> inTheWay(String input, String name) throws IOException {
    String main = names.holding(name);
    if (main != null && !input.equals(names.inputs().get(main))) {
      throw taken(name, requireNonNull(names.inputs().get(main)));
    }
    if (main != null && !names.contested().contains(main) && !ignoresCase()) {
      return List.of();
    }
    List<Holding> found = new ArrayList<>(below(name));
    for (String each = name; !each.isEmpty(); each = Names.folder(each)) {
      Holding holding = index().get(key(each));
      if (holding != null && (each.equals(name) || !holding.output.isFolder())) {
        found.add(holding);
      }
    }
    return found;
  }

  private Collection<Holding> below(String name) throws IOException {
    return index().subMap(key(name) + '/', key(name) + (char) ('/' + 1)).values();
  }

  /**
   * A holder gives way if its input is gone, if it has lost the file, or if it is about to be
   * redone and made the file under another recipe. Otherwise two items that swap names would block
   * each other.
   */
  private boolean givesWay(Holding holding, String claimersMain) throws IOException {
    String name = holding.output.name();
    Entry due = dueEntries.get(holding.input);
    if (holding.kept || due == null) {
      return holding.kept || !destination.exists(name);
    }
    Entry holder = manifest.latest(due);
    if (claimed.contains(key(name))) {
      return false;
    }
    if (holder.made() == null || !isOfRecipe.test(holder.made())) {
      return true;
    }
    // A try that was cut off does not say under which recipe it listed its files.
    return holder.status() == Entry.Status.UNFINISHED && isNamedAfter(name, claimersMain);
  }

  /** Takes files from the entry of {@code input}, and returns them. */
  private List<Output> releaseOutputs(
      String input, List<Holding> holdings, String claimersMain, Consumer<Entry> beforeLoss)
      throws IOException {
    Entry due = dueEntries.get(input);
    Entry holder = due != null ? manifest.latest(due) : manifest.find(input);
    if (holder == null) {
      return holdings.stream().map(Holding::output).toList();
    }
    beforeLoss.accept(requireNonNullElse(due, holder));
    Set<String> lost =
        holdings.stream().map(holding -> holding.output.name()).collect(Collectors.toSet());
    boolean kept = holder.status() == Entry.Status.KEPT;
    // The sidecars of a kept output would corrupt the new output that replaces it.
    boolean withSidecars =
        kept && lost.stream().anyMatch(name -> Names.isWithin(name, claimersMain));
    Map<Boolean, List<Output>> goes =
        holder.outputs().stream()
            .collect(
                Collectors.partitioningBy(
                    output ->
                        lost.contains(output.name())
                            || (withSidecars && isNamedAfter(output.name(), claimersMain))));
    List<Output> rest = requireNonNull(goes.get(false));
    if (kept && rest.isEmpty() && due == null) {
      manifest.remove(input);
    } else {
      manifest.put(holder.with(rest).damaged());
    }
    return requireNonNull(goes.get(true));
  }

  private static boolean isNamedAfter(String name, String main) {
    return Names.isWithin(name, main) || name.startsWith(Names.withoutExtension(main) + ".");
  }

  private NavigableMap<String, Holding> index() throws IOException {
    if (index == null) {
      NavigableMap<String, Holding> all = new TreeMap<>();
      Entries entries = manifest.entries();
      for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
        for (Output output : entry.outputs()) {
          all.put(
              key(output.name()),
              new Holding(entry.key(), output, entry.status() == Entry.Status.KEPT));
        }
      }
      released.forEach(all::remove);
      index = all;
    }
    return index;
  }

  private boolean ignoresCase() throws IOException {
    if (ignoresCase == null) {
      ignoresCase = destination.ignoresCase();
    }
    return ignoresCase;
  }

  private static IOException taken(String name, String holder) {
    return new FileSystemException(
        name,
        null,
        "it is an output of "
            + ItemKey.show(holder)
            + ". Have each item name its files after its own input; or, if that input is no longer wanted, delete this output.");
  }
}
