package dev.stet.plan;

import dev.stet.files.Readers;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import dev.stet.store.OutputCheck;
import dev.stet.store.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Fits the records of a job to its {@code out}, if they were made for another one. A file in the
 * new {@code out} stays on record only if it has the recorded content, so no other file is taken
 * for an output, and none is deleted as one.
 */
public record ChangedOut(
    Source source, Destination destination, Readers readers, Consumer<String> warn) {
  /** {@code names} are today's {@link JobRecord#namesOfOut}. This writes nothing. */
  public void follow(Manifest manifest, List<String> names)
      throws IOException, InterruptedException {
    JobRecord job = manifest.jobRecord();
    if (names.isEmpty()
        || job.namesOfOut().isEmpty()
        || !Collections.disjoint(names, job.namesOfOut())) {
      return;
    }
    List<Entry> recorded = manifest.select(entry -> !entry.outputs().isEmpty());
    Entry[] fitted = new Entry[recorded.size()];
    readers.forEach(fitted.length, 1, i -> fitted[i] = fit(recorded.get(i)));
    for (Entry entry : fitted) {
      manifest.assume(entry);
    }
    // What the after line made may hold the old paths.
    manifest.assume(job.withOut(names).withAfter(0, 0));
    long lacking =
        IntStream.range(0, fitted.length)
            .filter(i -> fitted[i].outputs().size() < recorded.get(i).outputs().size())
            .count();
    if (lacking > 0) {
      warn.accept(
          "out was "
              + job.namesOfOut().getFirst()
              + " and is now "
              + names.getFirst()
              + ", which lacks the outputs of "
              + lacking
              + " recorded items. The old out is left as it is.");
    }
  }

  private Entry fit(Entry entry) {
    boolean wanted = isWanted(entry);
    List<Output> own = new ArrayList<>();
    for (Output output : entry.outputs()) {
      OutputCheck found = destination.check(List.of(output), true);
      // A file that still has its mtime was moved here. A bucket keeps no such sign.
      boolean moved = found.restamped() == null && !destination.isRemote();
      if (found.fault() == null && (wanted || moved)) {
        own.add(found.restamped() == null ? output : found.restamped().getFirst());
      }
    }
    return own.size() == entry.outputs().size() ? entry.with(own) : entry.with(own).damaged();
  }

  /** Whether the item would publish under the same name, and so own an identical file anyway. */
  private boolean isWanted(Entry entry) {
    Entry.Made made = entry.made();
    if (made == null || !made.output().equals(destination.mainOutput(entry.key()))) {
      return false;
    }
    return source.exists(ItemKey.path(entry.key()))
        || made.reading().groupMembers().stream().anyMatch(member -> source.holds(member.name()));
  }
}
