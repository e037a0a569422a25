package dev.stet.steps;

import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.DamagedManifest;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.InputScope;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.JobFolders;
import dev.stet.store.ListedFile;
import dev.stet.store.Listing;
import dev.stet.store.Output;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The outputs that a step has on record, as the inputs of a later one.
 *
 * @param salvage whether damaged state reads as empty
 * @param folder the real path of {@code out} and a slash, or null if that is no local folder
 */
public record RecordedOutputs(
    String step,
    Path state,
    boolean salvage,
    InputScope scope,
    Destination destination,
    @Nullable String folder) {
  private static final Digest NOT_MADE = new Digest(0, 0, 0, 0);

  public RecordedOutputs(
      String step, Path state, boolean salvage, InputScope scope, Destination destination)
      throws IOException {
    this(
        step,
        state,
        salvage,
        scope,
        destination,
        destination.hasOutputs() && !destination.isRemote()
            ? Names.whole(JobFolders.real(destination.locate(""))) + "/"
            : null);
  }

  /**
   * Adds the outputs, with {@code prefix} before each name.
   *
   * @param waits whether those of unfinished items are marked, with the ones still to come.
   *     Otherwise the last good ones stand.
   */
  void addTo(Listing listing, String prefix, Standing standing, boolean waits) throws IOException {
    Map<String, Upstream> toCome = new LinkedHashMap<>(waits ? standing.unfinished() : Map.of());
    String inFolder = "";
    try (Manifest manifest = open()) {
      Entries entries = manifest.entries();
      for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
        Entry.Made made = entry.made();
        if (made == null || standing.gone().contains(entry.key()) || !scope.selects(entry)) {
          continue;
        }
        Upstream cause = waits ? causeOf(entry, standing) : null;
        for (Output output : entry.outputs()) {
          add(output, entry, cause, prefix, listing);
          if (inFolder.isEmpty()
              && output.name().length() > made.output().length()
              && Names.isWithin(output.name(), made.output())) {
            inFolder = output.name().substring(made.output().length());
          }
        }
        if (cause != null
            && !entry.outputs().isEmpty()
            && made.output().equals(destination.mainOutput(entry.key()))) {
          toCome.remove(entry.key());
        }
      }
    }
    // If the step's outputs are folders, one that is still to come is taken to be like the others.
    for (Upstream item : toCome.values()) {
      listing.add(
          new ListedFile(
              prefix + destination.mainOutput(item.key()) + inFolder, 0, 0, NOT_MADE, "", item));
    }
  }

  /** Adds the names of the outputs whose inputs are gone, whether they were kept or deleted. */
  void addThoseOfGoneInputs(Set<String> names, String prefix, Standing standing)
      throws IOException {
    try (Manifest manifest = open()) {
      manifest.forEach(
          entry -> {
            if (entry.status() == Entry.Status.KEPT || standing.gone().contains(entry.key())) {
              entry.outputs().forEach(output -> names.add(prefix.concat(output.name())));
            }
          });
    }
  }

  private Manifest open() throws IOException {
    return salvage ? DamagedManifest.readOrEmpty(state) : Manifest.read(state);
  }

  private void add(
      Output output, Entry entry, @Nullable Upstream cause, String prefix, Listing listing)
      throws IOException {
    // The record of a link says nothing of what it leads to, and that of a failed item may be
    // behind its files.
    if (cause == null && (output.link() || entry.status() != Entry.Status.DONE)) {
      destination
          .files()
          .examine(output.name())
          .forEach(file -> listing.add(file.named(prefix.concat(file.name()))));
    } else {
      listing.add(
          new ListedFile(
              prefix.concat(output.name()),
              output.size(),
              output.mtime(),
              output.digest(),
              output.tag(),
              cause));
    }
  }

  private @Nullable Upstream causeOf(Entry entry, Standing standing) {
    Upstream cause = standing.unfinished().get(entry.key());
    return cause != null || entry.status() == Entry.Status.DONE
        ? cause
        : new Upstream(
            step,
            entry.key(),
            ItemKey.show(entry.key()) + " of the step " + step + " is unfinished");
  }
}
