package dev.stet.apply;

import dev.stet.cache.EarlierResults;
import dev.stet.files.Causes;
import dev.stet.files.IoConsumer;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.process.Cancellation;
import dev.stet.report.KeptOutput;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import dev.stet.store.Publisher;
import dev.stet.store.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Lists the outputs that {@code on-delete = "keep"} kept, and removes them with their earlier
 * results.
 *
 * @param otherStates the state folders of the other jobs that share {@code out}
 */
public record Cleaner(
    Manifest manifest,
    Source source,
    Destination destination,
    EarlierResults earlierResults,
    List<Path> otherStates,
    String step,
    Consumer<String> warn) {
  /** Removing needs the lock. */
  public List<KeptOutput> clean(boolean remove, Cancellation cancellation)
      throws IOException, InterruptedException {
    List<Entry> kept =
        manifest.select(entry -> entry.status() == Entry.Status.KEPT && destination.hasOutputs());
    Set<String> inUse = kept.isEmpty() ? Set.of() : namesInUse(kept);
    Publisher publisher = destination.publisher();
    List<KeptOutput> listed = new ArrayList<>();
    List<Entry> cleared = new ArrayList<>();
    for (Entry entry : kept) {
      cancellation.check();
      // An output that is already gone is deleted again, which removes the folders that it left
      // empty.
      List<Output> own =
          entry.outputs().stream().filter(output -> !inUse.contains(output.name())).toList();
      List<Output> present =
          own.stream().filter(output -> destination.exists(output.name())).toList();
      Optional<String> objection = objection(entry, present);
      Optional<String> error =
          remove && objection.isEmpty() ? delete(publisher, entry, own) : Optional.empty();
      for (Output output : present) {
        boolean removed =
            remove
                && objection.isEmpty()
                && (error.isEmpty() || !destination.exists(output.name()));
        listed.add(
            new KeptOutput(
                output.name(),
                ItemKey.path(entry.key()),
                Math.max(0, output.size()),
                removed,
                objection,
                removed ? Optional.empty() : error,
                step));
      }
      if (remove && objection.isEmpty() && error.isEmpty()) {
        cleared.add(entry);
      }
    }
    publisher.sync();
    for (Entry entry : cleared) {
      earlierResults.forget(entry.key(), warn);
      manifest.remove(entry.key());
    }
    return listed;
  }

  /** One altered file keeps all the files of its item, since they may be of no use apart. */
  private Optional<String> objection(Entry entry, List<Output> present) {
    if (ItemKey.variant(entry.key()).isEmpty() && source.exists(entry.key())) {
      return Optional.of("its input is back");
    }
    return present.stream()
        .filter(destination::isAnothers)
        .findFirst()
        .map(output -> "the output " + output.name() + " was altered");
  }

  private Optional<String> delete(Publisher publisher, Entry entry, List<Output> outputs) {
    try {
      for (Output output : outputs) {
        publisher.delete(output, destination.mainOutput(entry.key()));
      }
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("cannot delete " + Causes.describe(e));
    }
  }

  /**
   * The kept names that a current input of this job, or of another job in the same folder, now
   * owns.
   */
  private Set<String> namesInUse(List<Entry> kept) throws IOException {
    Set<String> names =
        kept.stream()
            .flatMap(entry -> entry.outputs().stream())
            .map(Output::name)
            .collect(Collectors.toSet());
    Set<String> inUse = new HashSet<>();
    IoConsumer<Entry> note =
        entry -> {
          if (entry.status() != Entry.Status.KEPT) {
            entry.outputs().stream().map(Output::name).filter(names::contains).forEach(inUse::add);
          }
        };
    manifest.forEach(note);
    for (Path state : otherStates) {
      try (Manifest other = Manifest.read(state)) {
        other.forEach(note);
      }
    }
    return inUse;
  }
}
