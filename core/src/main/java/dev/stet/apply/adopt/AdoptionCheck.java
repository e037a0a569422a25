package dev.stet.apply.adopt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.Dependencies;
import dev.stet.files.Names;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputRules;
import dev.stet.plan.ItemCheck;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.store.Destination;
import dev.stet.store.InPlaceDestination;
import dev.stet.store.MadePath;
import dev.stet.store.Output;
import dev.stet.store.OutputCheck;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the outputs that one item already has may be recorded as current.
 *
 * @param imported a hand-written job's manifest, which then vouches in place of file ages
 * @param lastRan for a job without outputs, when its command last ran, in milliseconds; else 0
 */
public record AdoptionCheck(
    Source source,
    Destination destination,
    ItemCheck check,
    InputRules rules,
    @Nullable ImportedManifest imported,
    long lastRan) {
  /** What becomes of one item. */
  sealed interface Decision {}

  record Adopted(Entry entry) implements Decision {}

  record Stays(String why) implements Decision {}

  /** When a job without outputs last ran a command, in milliseconds, or 0. */
  public static long lastRun(Manifest manifest, Destination destination) throws IOException {
    long last = 0;
    Entries entries = manifest.entries();
    for (Entry entry = entries.next();
        entry != null && !destination.hasOutputs();
        entry = entries.next()) {
      last = entry.made() == null || entry.millis() == 0 ? last : Math.max(last, entry.made().at());
    }
    return last;
  }

  Decision judge(DueItem item) throws IOException {
    String refusal =
        item.waitsFor() != null
            ? item.waitsFor().note()
            : item.deferred() ? InputRules.ARRIVING : rules.refusal(item.input());
    if (item.entry().status() == Entry.Status.UNFINISHED || refusal != null) {
      return new Stays(refusal != null ? refusal : "its last try failed or was cut off");
    }
    String main = destination.mainOutput(item.key());
    Entry.Made made = item.entry().made();
    boolean wasRemoved = check.policy().temporary() && made != null && made.output().equals(main);
    String missing = main.isEmpty() || wasRemoved ? null : missing(item.key(), main);
    if (missing != null) {
      String hint =
          made == null && !destination.isInPlace() ? ". If it has another name, set out-name" : "";
      return new Stays("its output " + missing + " is missing" + hint);
    }
    Reading reading =
        item.reading() != null ? item.reading() : source.read(item.input(), item.lastReading());
    if (made != null && reading.changeSince(made.reading(), item.input()) != null) {
      return new Stays("it differs from its record");
    }
    if (made == null || !made.output().equals(main) || !hasOnRecord(item)) {
      return judgeUnrecorded(item, reading, main);
    }
    OutputCheck outputs = check.checkOutputs(item.entry());
    List<Output> current = requireNonNullElse(outputs.restamped(), item.entry().outputs());
    return outputs.fault() != null
        ? new Stays(outputs.fault())
        : adopted(item, reading, current, made.at(), made.millis(), made.facts());
  }

  private @Nullable String missing(String key, String main) throws IOException {
    if (!(destination instanceof InPlaceDestination inPlace)) {
      return destination.exists(main) ? null : main;
    }
    MadePath missing = inPlace.missing(key);
    return missing == null ? null : missing.name();
  }

  /** False if {@code makes} has gained a path since the item ran. */
  private boolean hasOnRecord(DueItem item) {
    List<Output> recorded = item.entry().outputs();
    return destination.madeInPlace(item.key()).stream()
        .allMatch(
            path ->
                path.isSidecar()
                    || recorded.stream().anyMatch(output -> path.covers(output.name())));
  }

  private Decision judgeUnrecorded(DueItem item, Reading reading, String main) throws IOException {
    List<Output> outputs;
    String flaw;
    if (destination instanceof InPlaceDestination inPlace) {
      List<MadePath> paths = inPlace.madeInPlace(item.key());
      outputs = inPlace.readInPlace(paths);
      flaw = flawInPlace(paths, outputs);
    } else {
      outputs = main.isEmpty() ? List.of() : destination.readWithSidecars(main);
      flaw = main.isEmpty() ? null : flaw(main, outputs);
    }
    if (flaw != null) {
      return new Stays(flaw);
    }
    if (imported != null) {
      return judgeByImport(item, reading, outputs, imported);
    }
    if (main.isEmpty()) {
      // Without an output, the time is the only sign that an input was never processed.
      long arrived =
          TimeUnit.NANOSECONDS.toMillis(Math.max(item.input().modified(), reading.stamp().ctime()));
      return lastRan > 0 && arrived > lastRan
          ? new Stays(
              "it has no record, and is newer than the last run, so no command has processed it")
          : adopted(item, reading, outputs, rules.clock().millis(), 0, "");
    }
    List<Output> byAge =
        outputs.stream()
            .filter(output -> !output.isFolder())
            .sorted(Comparator.comparingLong(Output::mtime))
            .toList();
    long written = byAge.getLast().mtime();
    // A command such as cp -p gives each output the mtime of its own member of the input.
    Output oldest = written == item.input().modified() ? byAge.getLast() : byAge.getFirst();
    return item.input().modified() > oldest.mtime()
        ? new Stays("it is newer than its output " + oldest.name())
        : adopted(item, reading, outputs, TimeUnit.NANOSECONDS.toMillis(written), 0, "");
  }

  /** What a failed or interrupted command would have left, or null if there is no sign of that. */
  private @Nullable String flaw(String main, List<Output> outputs) {
    if (outputs.stream()
        .noneMatch(output -> Names.isWithin(output.name(), main) && output.size() > 0)) {
      return "its output " + main + " is empty";
    }
    String missing = destination.missingPart(main);
    if (missing != null) {
      return "its output " + missing + " is missing";
    }
    return outputs.stream()
        .filter(output -> output.size() == 0 && !Names.isWithin(output.name(), main))
        .findFirst()
        .map(output -> "its output " + output.name() + " is empty")
        .orElse(null);
  }

  private @Nullable String flawInPlace(List<MadePath> paths, List<Output> outputs) {
    for (MadePath path : paths) {
      if (!path.isSidecar()
          && outputs.stream()
              .noneMatch(output -> path.covers(output.name()) && output.size() > 0)) {
        return "its output " + path.name() + " is empty";
      }
      String missing =
          path.isSidecar() || path.isGlob() ? null : destination.missingPart(path.name());
      if (missing != null) {
        return "its output " + missing + " is missing";
      }
    }
    return null;
  }

  private Decision judgeByImport(
      DueItem item, Reading reading, List<Output> outputs, ImportedManifest manifest)
      throws IOException {
    ImportedManifest.ImportedRow row = manifest.find(item.input().path());
    if (row == null) {
      return new Stays("the imported manifest does not list it");
    }
    String objection = manifest.objection(row, source.locate(item.input().path()));
    if (objection != null || !source.lookAgain(item.input()).stamp().sameMtime(reading.stamp())) {
      return new Stays(objection != null ? objection : "it changed while it was read");
    }
    return adopted(item, reading, outputs, row.processedAt().toEpochMilli(), 0, row.facts());
  }

  private Adopted adopted(
      DueItem item, Reading reading, List<Output> outputs, long at, long millis, String facts) {
    String main = destination.mainOutput(item.key());
    Entry.Made made =
        new Entry.Made(
            check.recipe().id(),
            reading,
            main,
            at,
            millis,
            Usage.NONE,
            facts,
            Result.ADOPTED,
            Dependencies.NONE);
    Entry.Made was = item.entry().made();
    boolean sameOutputs = was != null && was.output().equals(main);
    return new Adopted(
        Entry.done(
            item.key(), sameOutputs ? made.knownAs(requireNonNull(was).knownAs()) : made, outputs));
  }
}
