package dev.stet.apply;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.stet.execute.Outcome;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stat;
import dev.stet.manifest.Entry;
import dev.stet.process.Shell;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.recipe.Values;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.ListedFile;
import dev.stet.store.Output;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether what a trial made is the same as what is published.
 *
 * @param since a moment before any trial began
 */
public record OutputComparison(
    Settings job, Templates templates, Destination destination, Instant since) {
  /** Returns the first difference, or null if there is none. */
  @Nullable String difference(Outcome.Made made, Staging staging)
      throws IOException, InterruptedException {
    Map<String, Output> published = new TreeMap<>();
    made.item().entry().outputs().forEach(output -> published.put(output.name(), output));
    if (job.get(Keys.TEMPORARY) && !published.keySet().stream().allMatch(destination::exists)) {
      return byDigests(made);
    }
    try {
      // A node sends its files straight to a bucket, and then only their digests are known here.
      boolean isHere =
          made.files().stream().allMatch(file -> Files.exists(file.path(), NOFOLLOW_LINKS));
      if (templates.compare() != null
          && isHere
          && !published.isEmpty()
          && !made.files().isEmpty()) {
        return byLine(requireNonNull(templates.compare()), made, staging);
      }
      for (StagedFile file : made.files()) {
        String difference =
            differenceOf(file, published.remove(file.output().name()), isHere, staging);
        if (difference != null) {
          return difference;
        }
      }
      return published.keySet().stream()
          .findFirst()
          .map(name -> name + " is no longer made")
          .orElse(null);
    } catch (NoSuchFileException e) {
      return "the published " + e.getFile() + " is missing";
    }
  }

  /** Temporary outputs that were removed have left only their digests. */
  private static @Nullable String byDigests(Outcome.Made made) {
    Function<List<Output>, Map<String, Digest>> digests =
        outputs -> outputs.stream().collect(Collectors.toMap(Output::name, Output::digest));
    return digests.apply(made.outputs()).equals(digests.apply(made.item().entry().outputs()))
        ? null
        : "its outputs differ from the record of its temporary outputs";
  }

  private @Nullable String differenceOf(
      StagedFile file, @Nullable Output old, boolean isHere, Staging staging) throws IOException {
    Output output = file.output();
    if (old == null) {
      return output.name() + " is a new output";
    }
    boolean sameBytes =
        destination.isRemote() ? old.digest().equals(output.digest()) : file.unchanged();
    if (sameBytes || (old.isFolder() && output.isFolder())) {
      return null;
    }
    if (!isHere || old.isFolder() || output.isFolder() || old.link() || output.link()) {
      return output.name() + " differs";
    }
    Path before = Names.resolve(fetch(List.of(old), staging), old.name());
    if (Stat.of(before).isExecutable() != Stat.of(file.path()).isExecutable()
        && !destination.isRemote()) {
      return output.name() + " differs in whether it is executable";
    }
    Instant now = job.clock().instant();
    long at = new TimesOfWriting(since, now).firstOther(before, file.path());
    return at < 0 ? null : output.name() + " differs at byte " + (at + 1);
  }

  private @Nullable String byLine(Invocation line, Outcome.Made made, Staging staging)
      throws IOException, InterruptedException {
    Entry entry = made.item().entry();
    String main = destination.mainOutput(entry.key());
    Values item =
        templates.values(
            entry.key(), "", Names.whole(destination.staged(requireNonNull(made.folder()), main)));
    Map<String, String> values = new HashMap<>(item.params());
    values.put(
        "old",
        Names.whole(
            Names.resolve(fetch(entry.outputs(), staging), requireNonNull(entry.made()).output())));
    values.put("new", item.out());
    try (Shell shell = new Shell(job)) {
      return shell
          .run("compare", line, new Values(values, item.path(), "", item.out()), Map.of())
          .map(
              failure ->
                  failure.error()
                      + failure
                          .log()
                          .strip()
                          .lines()
                          .findFirst()
                          .map(first -> ": " + first)
                          .orElse(""))
          .orElse(null);
    }
  }

  /** Returns the local folder in which these outputs have their names. */
  private Path fetch(List<Output> outputs, Staging staging) throws IOException {
    if (!destination.isRemote()) {
      return destination.locate("");
    }
    Path folder = staging.reserve();
    for (Output output : outputs) {
      Path copy = Names.resolve(folder, output.name());
      Files.createDirectories(requireNonNull(copy.getParent()));
      destination.files().fetch(ListedFile.of(output), copy);
    }
    return folder;
  }
}
