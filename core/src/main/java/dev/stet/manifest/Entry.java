package dev.stet.manifest;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Dependencies;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is recorded of one item.
 *
 * @param key see {@link ItemKey}
 * @param made its last good run, if it had one
 * @param outputs every file that it owns. While it is unfinished that includes those it is about to
 *     publish.
 * @param forced whether a forced run has yet to get to it
 * @param accepted the recipe under which the guard let its work pass, or 0
 */
public record Entry(
    String key,
    Status status,
    @Nullable Made made,
    List<Output> outputs,
    boolean forced,
    long accepted,
    @Nullable Failures failures) {
  /** Stored by ordinal: add to the end only. */
  public enum Status {
    /** It was never tried. The entry only holds {@code forced} or {@code accepted}. */
    WAITING,
    DONE,
    /** Its last try failed or was cut off. */
    UNFINISHED,
    /** An output is known to be wrong, whatever its stamp says. */
    DAMAGED,
    /**
     * Its input is gone, and it only lists its outputs. They were kept, or else a step has just
     * deleted them, and the guards of later steps need to know that.
     */
    KEPT
  }

  /**
   * The last time that the input was processed, reused or adopted.
   *
   * @param output the main output; empty for a job without one
   * @param millis how long it took; 0 if that is unknown
   * @param facts a JSON object, or empty
   * @param result whether it was processed, reused, adopted or restored
   * @param knownAs the outputs as later steps know them, for temporary ones that were made again
   *     with other bytes
   * @param ignored an id of the settings that kept facts out of the dependencies, or 0 for none
   * @param firstAt when a command made the outputs. Only for a restored result is that not {@code
   *     at}.
   */
  public record Made(
      long recipe,
      Reading reading,
      String output,
      long at,
      long millis,
      Usage usage,
      String facts,
      Result result,
      Dependencies dependencies,
      List<Output> knownAs,
      long ignored,
      long firstAt) {
    public Made(
        long recipe,
        Reading reading,
        String output,
        long at,
        long millis,
        Usage usage,
        String facts,
        Result result,
        Dependencies dependencies) {
      this(
          recipe,
          reading,
          output,
          at,
          millis,
          usage,
          facts,
          result,
          dependencies,
          List.of(),
          0,
          at);
    }

    Made with(Usage measured) {
      return with(measured, knownAs, ignored, firstAt);
    }

    public Made knownAs(List<Output> earlier) {
      return with(usage, earlier, ignored, firstAt);
    }

    public Made forCache(long ignoring, long time) {
      return with(usage, knownAs, ignoring, time);
    }

    private Made with(Usage usage, List<Output> knownAs, long ignored, long firstAt) {
      return new Made(
          recipe,
          reading,
          output,
          at,
          millis,
          usage,
          facts,
          result,
          dependencies,
          knownAs,
          ignored,
          firstAt);
    }
  }

  /**
   * The tries that failed since the last good one, with the error of the latest.
   *
   * @param rewrite null unless the command rewrote its own input in the latest
   */
  public record Failures(long since, int count, String error, @Nullable Rewrite rewrite) {}

  /**
   * The recipe that rewrote an input, and the {@link Reading#whole content} on which it must not
   * run again.
   */
  public record Rewrite(long recipe, Digest content) {}

  public static Entry waiting(String key) {
    return new Entry(key, Status.WAITING, null, List.of(), false, 0, null);
  }

  public static Entry done(String key, Made made, List<Output> outputs) {
    return new Entry(key, Status.DONE, made, outputs, false, 0, null);
  }

  /** What is left of an entry whose input is gone, and whose outputs stay. */
  public Entry kept() {
    return new Entry(key, Status.KEPT, null, outputs, false, 0, null);
  }

  /** The entry before publishing: it is no longer fresh, and owns its old and coming outputs. */
  public Entry unfinished(List<Output> coming) {
    Map<String, Output> owned = new TreeMap<>();
    outputs.forEach(output -> owned.put(output.name(), output));
    coming.forEach(output -> owned.merge(output.name(), output, Output::succeededBy));
    return new Entry(key, Status.UNFINISHED, made, List.copyOf(owned.values()), false, 0, failures);
  }

  public Entry failed(long now, String error, @Nullable Rewrite rewrite) {
    Failures next =
        failures == null
            ? new Failures(now, 1, error, rewrite)
            : new Failures(failures.since, failures.count + 1, error, rewrite);
    return new Entry(key, Status.UNFINISHED, made, outputs, false, 0, next);
  }

  public Entry damaged() {
    return status == Status.DONE
        ? new Entry(key, Status.DAMAGED, made, outputs, forced, accepted, failures)
        : this;
  }

  public Entry marked(boolean force, long acceptedRecipe) {
    return new Entry(key, status, made, outputs, force, acceptedRecipe, failures);
  }

  public Entry with(List<Output> owned) {
    return new Entry(key, status, made, owned, forced, accepted, failures);
  }

  public Entry with(Reading reading) {
    return made == null ? this : with(made.recipe, reading, made.dependencies);
  }

  public Entry with(Dependencies found) {
    return made == null ? this : with(made.recipe, made.reading, found);
  }

  private Entry with(long recipe, Reading reading, Dependencies found) {
    Made was = requireNonNull(made);
    Made changed =
        new Made(
            recipe,
            reading,
            was.output,
            was.at,
            was.millis,
            was.usage,
            was.facts,
            was.result,
            found,
            was.knownAs,
            was.ignored,
            was.firstAt);
    return new Entry(key, status, changed, outputs, forced, accepted, failures);
  }

  public Entry withRecipe(long id) {
    return made == null ? this : with(id, made.reading, made.dependencies);
  }

  /** The same entry, with a stamp that makes the next run read the input. */
  public Entry distrusted() {
    return made == null ? this : with(made.reading.distrusted());
  }

  public @Nullable Rewrite rewrite() {
    return failures == null ? null : failures.rewrite;
  }

  /** The path of its input, or those of the members that its group had. */
  public List<String> inputs() {
    List<Reading.Part> members = made == null ? List.of() : made.reading.groupMembers();
    return members.isEmpty()
        ? List.of(ItemKey.path(key))
        : members.stream().map(Reading.Part::name).toList();
  }

  public long size() {
    return made == null ? 0 : made.reading.stamp().size();
  }

  public Dependencies dependencies() {
    return made == null ? Dependencies.NONE : made.dependencies;
  }

  /** The outputs as later steps know them, in the same order. */
  public List<Output> knownOutputs() {
    if (made == null || made.knownAs.isEmpty()) {
      return outputs;
    }
    Map<String, Output> earlier = new HashMap<>();
    made.knownAs.forEach(output -> earlier.put(output.name(), output));
    return outputs.stream().map(output -> earlier.getOrDefault(output.name(), output)).toList();
  }

  /**
   * Whether its outputs may go if they are temporary. The record of a link does not say what later
   * steps found behind it.
   */
  public boolean mayBeRemoved() {
    return status == Status.DONE && outputs.stream().noneMatch(Output::link);
  }

  public Usage usage() {
    return made == null ? Usage.NONE : made.usage;
  }

  public long millis() {
    return made == null ? 0 : made.millis;
  }

  /** The outputs as a person counts them: the main one first, and as one even if it is a folder. */
  public List<String> outputNames() {
    String main = made == null ? "" : made.output;
    List<String> names = new ArrayList<>();
    boolean hasMain = false;
    for (Output output : outputs) {
      if (!main.isEmpty() && Names.isWithin(output.name(), main)) {
        hasMain = true;
      } else {
        names.add(output.name());
      }
    }
    if (hasMain) {
      names.addFirst(main);
    }
    return names;
  }
}
