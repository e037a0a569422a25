package dev.stet.execute;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.DependencyFinder;
import dev.stet.dependency.Trace;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.fingerprint.Digest;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputRules;
import dev.stet.process.Call;
import dev.stet.process.CallResult;
import dev.stet.process.Effort;
import dev.stet.process.Seat;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.report.Failure;
import dev.stet.report.Result;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.LocalInput;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes an item from its input to a staged result that is known to match that input.
 *
 * @param rewritten the inputs that a command has rewritten in this run, by their paths
 */
public record ItemAttempt(
    Settings job,
    Templates templates,
    Source source,
    Destination destination,
    InputRules rules,
    HeldPaths heldPaths,
    Consumer<String> warn,
    Set<String> rewritten) {
  /** No command takes more items, whatever {@code batch} says. */
  static final int LARGEST_BATCH = 10_000;

  static final String KEPT_CHANGING =
      "it, or a file of the recipe, was written to during each of two tries. If it is still arriving, set settle.";

  /** Is called just before a command starts. */
  @FunctionalInterface
  interface BeforeCommand {
    void await(DueItem item) throws InterruptedException;
  }

  /** What one lane runs its items with. */
  record Lane(
      ItemCommands commands,
      Staging staging,
      DependencyFinder finder,
      BeforeCommand beforeCommand,
      boolean lastTry) {}

  /** An input, where the command finds it, and what it held before the command. */
  private record Opened(Input input, LocalInput local, Reading before) {}

  /** How the command went, and the failure that this means, if any. */
  private record Ran(
      CallResult result,
      @Nullable Failure failure,
      long millis,
      Effort effort,
      boolean diskFull,
      Trace trace,
      DependencyFinder.FoundInTry finding) {}

  /**
   * Returns how many items from the start of a queue the next command takes, at least one. It may
   * reorder the queue.
   *
   * @param lanes how many commands can run at once
   */
  int nextCommand(List<DueItem> queue, int lanes) {
    return 1;
  }

  /** Tries the items of one command once, and returns their outcomes in the same order. */
  List<Outcome> run(List<DueItem> items, Lane lane, Seat seat) throws InterruptedException {
    return List.of(run(items.getFirst(), lane, seat));
  }

  private Outcome run(DueItem item, Lane lane, Seat seat) throws InterruptedException {
    if (rewritten.contains(item.input().path())) {
      return Outcome.Failed.byRewriting(item, null);
    }
    Invocation command = templates.command();
    Rewrites rewrites =
        new Rewrites(
            source,
            lane.staging,
            command == null || command.namesInput() || job.get(Keys.WORKER),
            inputs -> rehearse(item, inputs, lane, seat));
    try {
      Input input = source.lookAgain(item.input());
      if (input.problem() == null && rules.isSettling(input)) {
        return new Outcome.Deferred(item, InputRules.ARRIVING);
      }
      String refusal = rules.refusal(input);
      return refusal != null
          ? Outcome.Failed.because(item, refusal)
          : open(item, input, lane, seat, rewrites);
    } catch (IOException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedException();
      }
      return Outcome.Failed.by(item, "cannot use", e);
    }
  }

  /**
   * Reads and syncs what an item staged. This is apart from {@link #run}, so that the next command
   * need not wait.
   */
  Outcome readStaged(Outcome.Made made, Path folder) {
    try {
      if (madeNothing(folder)) {
        return made;
      }
      List<StagedFile> files =
          destination.readStaged(folder, destination.mainOutput(made.item().key()));
      return made.with(files).with(made.dependencies().plus(heldPaths.find(folder, files)));
    } catch (IOException e) {
      return Outcome.Failed.by(made.item(), "cannot publish", e);
    }
  }

  private Outcome open(DueItem item, Input input, Lane lane, Seat seat, Rewrites rewrites)
      throws IOException, InterruptedException {
    try (LocalInput local = source.open(input)) {
      // The digest comes first. One taken afterwards could record an edit that the command never
      // saw.
      Reading before =
          local.reading() != null
              ? local.reading()
              : !lane.lastTry
                      && item.reading() != null
                      && item.reading().stamp().sameStat(input.stamp())
                  ? item.reading()
                  : source.read(input, item.lastReading());
      return item.unconfirmed() && before.sameContent(requireNonNull(item.entry().made()).reading())
          ? new Outcome.Unchanged(item, before)
          : runCommand(item, new Opened(input, local, before), lane, seat, rewrites);
    } catch (ChangedWhileReadException _) {
      return new Outcome.Voided(item, KEPT_CHANGING);
    }
  }

  private Outcome runCommand(DueItem item, Opened opened, Lane lane, Seat seat, Rewrites rewrites)
      throws IOException, InterruptedException {
    Path reserved = lane.staging.reserveFor(item.key());
    Path folder = createFolder(item, lane, reserved);
    boolean keep = false;
    Ran ran;
    try (Call call = prepare(item, opened.local.paths(), folder, reserved, seat)) {
      lane.beforeCommand.await(item);
      ran = call(item, opened.input, call, lane);
      // A fetched copy is this item's own, so nothing else can have changed it.
      Reading after =
          opened.local.reading() != null
              ? opened.before
              : confirm(opened.input, opened.before, lane.lastTry);
      Upstream unfinished = lane.finder.waitsFor(ran.finding.found());
      if (after != null && unfinished != null) {
        return new Outcome.Waiting(item, unfinished);
      }
      String objection = ran.finding.objection();
      if (after != null && objection != null && !ran.diskFull) {
        return new Outcome.Voided(item, objection);
      }
      if (after != null) {
        keep = ran.failure == null;
        return ran.failure == null
            ? new Outcome.Made(
                item,
                after,
                folder,
                List.of(),
                ran.millis,
                ran.effort,
                ran.result.facts(),
                Result.PROCESSED,
                ran.finding.found())
            : new Outcome.Failed(item, ran.failure, ran.millis, ran.effort, ran.diskFull, null);
      }
    } finally {
      if (!keep && folder != null) {
        discard(item, opened.local, folder, lane.staging);
      }
    }
    Digest content = rewrites.find(opened.input, opened.before, ran.trace);
    if (content == null) {
      return new Outcome.Voided(item, KEPT_CHANGING);
    }
    rewritten.add(opened.input.path());
    return new Outcome.Failed(
        item, ran.result.failure(DueItem.REWROTE_INPUT), ran.millis, ran.effort, false, content);
  }

  private void rehearse(DueItem item, List<Path> inputs, Lane lane, Seat seat)
      throws IOException, InterruptedException {
    Path reserved = lane.staging.reserveFor(item.key());
    Path folder = createFolder(item, lane, reserved);
    try (Call call = prepare(item, inputs, folder, reserved, seat)) {
      call(item, item.input(), call, lane);
    } finally {
      if (folder != null) {
        Staging.discard(folder);
      }
    }
  }

  private @Nullable Path createFolder(DueItem item, Lane lane, Path reserved) throws IOException {
    String main = destination.mainOutput(item.key());
    return main.isEmpty() ? null : lane.staging.createFolder(reserved, main);
  }

  private Call prepare(
      DueItem item, List<Path> inputs, @Nullable Path folder, Path reserved, Seat seat)
      throws IOException {
    Path out =
        folder == null
            ? null
            : Names.resolve(folder, Names.name(destination.mainOutput(item.key())));
    return Call.prepare(templates, item.key(), inputs, out, reserved, seat);
  }

  private Ran call(DueItem item, Input input, Call call, Lane lane)
      throws IOException, InterruptedException {
    lane.finder.begin(input);
    long began = System.nanoTime();
    CallResult result = lane.commands.run(call);
    boolean full = (call.out() != null || result.error() != null) && lane.staging.isFull();
    Failure failure =
        full && call.out() != null
            ? result.failure("the disk under " + Names.whole(call.own()) + " is full")
            : judge(call, result, lane);
    long millis = Math.max(1, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
    Trace trace = lane.commands.takeTrace(ItemKey.show(item.key()));
    DependencyFinder.FoundInTry found =
        lane.finder.end(input, destination.mainOutput(item.key()), trace, result.reads());
    return new Ran(result, failure, millis, lane.commands.takeEffort(call), full, trace, found);
  }

  /** A command such as mv may have left the only copy of its input in the private folder. */
  private void discard(DueItem item, LocalInput local, Path folder, Staging staging)
      throws IOException {
    if (local.reading() != null
        || local.paths().stream().allMatch(Files::exists)
        || !Files.isDirectory(folder)
        || Trees.list(folder).isEmpty()) {
      Staging.discard(folder);
    } else {
      warn.accept(
          ItemKey.show(item.key())
              + " vanished while its command ran, so what the command made is kept in "
              + Names.whole(staging.rescue(folder))
              + ". A command must leave its input in place.");
    }
  }

  private boolean madeNothing(Path folder) throws IOException {
    return job.get(Keys.OPTIONAL_OUTPUT) && Trees.list(folder).isEmpty();
  }

  private @Nullable Failure judge(Call call, CallResult result, Lane lane)
      throws IOException, InterruptedException {
    if (result.error() != null) {
      return result.failure(result.error());
    }
    if (call.out() != null
        && job.get(Keys.OPTIONAL_OUTPUT)
        && job.get(Keys.STDOUT)
        && Files.size(call.out()) == 0) {
      Files.delete(call.out());
    }
    if (call.out() != null && !lane.staging.holds(call.out())) {
      if (madeNothing(requireNonNull(call.out().getParent()))) {
        return null;
      }
      List<String> made =
          Trees.list(requireNonNull(call.out().getParent())).stream()
              .limit(5)
              .map(Names::last)
              .sorted()
              .toList();
      String hint =
          made.isEmpty()
              ? "Have it write to {out}, or set stdout or optional-output."
              : "It made " + String.join(", ", made) + ": set out-name to match.";
      return result.failure("the command made no output " + Names.last(call.out()) + ". " + hint);
    }
    return lane.commands.validate(call).orElse(null);
  }

  /** Returns the reading to record, or null if the command may have seen other content. */
  private @Nullable Reading confirm(Input input, Reading before, boolean last) throws IOException {
    Input now = source.lookAgain(input);
    if (now.problem() != null || !now.stamp().sameMtime(input.stamp())) {
      return null;
    }
    boolean sameStat = now.stamp().sameStat(input.stamp());
    if (sameStat && !before.mayHideWrite()) {
      return before;
    }
    // A new ctime alone may be an edit that was undone. If it comes again on the second try, it
    // comes from the command itself, as with ln, or from the share.
    if (!sameStat && !last && input.local()) {
      return null;
    }
    Reading after = source.read(now, before);
    return after.sameContent(before) ? after : null;
  }
}
