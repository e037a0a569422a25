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
import dev.stet.process.Facts;
import dev.stet.process.PlaceInRun;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.report.Failure;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.InPlace;
import dev.stet.store.InPlaceDestination;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.LocalInput;
import dev.stet.store.MadePath;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs one command for one item or a batch. It reads each input, runs the command in staging, and
 * stamps each input again. An item that is alone always gets an outcome. An item of a batch gets
 * none if the command does not show how that item went.
 */
final class CommandAttempt {
  /** So many inputs of a batch are fetched from a bucket at once. */
  private static final int FETCHED_AHEAD = 8;

  /** An item whose input is open, and what the command has made of it. */
  private static final class Opened {
    final DueItem item;
    final Input input;
    final LocalInput local;
    final Reading before;
    final String main;

    /** The item's private folder, for as long as this attempt must remove it. */
    @Nullable Path folder;

    @Nullable Failure failure;

    boolean lacksOutput;

    // These two are set only in a batch.
    boolean unclear;
    boolean madeNothing;

    Opened(DueItem item, Input input, LocalInput local, Reading before, String main) {
      this.item = item;
      this.input = input;
      this.local = local;
      this.before = before;
      this.main = main;
    }
  }

  /** How the command went. The time and the effort are one item's share. */
  private record Ran(
      CallResult result, long millis, Effort effort, boolean diskFull, Trace trace) {}

  private final ItemAttempt attempt;
  private final Settings job;
  private final Templates templates;
  private final Source source;
  private final ItemAttempt.Lane lane;
  private final Staging staging;
  private final PlaceInRun place;
  private final Map<String, Outcome> outcomes;
  private final List<Opened> opened = new ArrayList<>();

  /** The folder that the items of a batch share. */
  private @Nullable Path shared;

  /** It adds to {@code outcomes}, by the items' keys. */
  CommandAttempt(
      ItemAttempt attempt, ItemAttempt.Lane lane, PlaceInRun place, Map<String, Outcome> outcomes) {
    this.attempt = attempt;
    this.lane = lane;
    this.place = place;
    this.outcomes = outcomes;
    job = attempt.job();
    templates = attempt.templates();
    source = attempt.source();
    staging = lane.staging();
  }

  void run(List<DueItem> items) throws InterruptedException {
    try {
      try {
        openAll(items);
        if (!opened.isEmpty()) {
          runCommand();
        }
      } finally {
        cleanUp();
      }
    } catch (IOException e) {
      for (Opened each : opened) {
        outcomes.put(each.item.key(), outcomeOf(each.item, e));
      }
    }
  }

  private static Outcome outcomeOf(DueItem item, IOException error) throws InterruptedException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedException();
    }
    return error instanceof ChangedWhileReadException
        ? new Outcome.Voided(item, ItemAttempt.KEPT_CHANGING)
        : Outcome.Failed.by(item, "cannot use", error);
  }

  private void openAll(List<DueItem> items) throws InterruptedException {
    for (int i = 0, fetched = 1; i < items.size(); i++) {
      for (; fetched < Math.min(items.size(), i + FETCHED_AHEAD); fetched++) {
        source.prefetch(items.get(fetched).input());
      }
      DueItem item = items.get(i);
      Outcome withoutCommand;
      try {
        withoutCommand = open(item);
      } catch (IOException e) {
        withoutCommand = outcomeOf(item, e);
      }
      if (withoutCommand != null) {
        outcomes.put(item.key(), withoutCommand);
      }
    }
  }

  /** Returns null if the command is to run for the item. */
  private @Nullable Outcome open(DueItem item) throws IOException {
    if (attempt.rewritten().contains(item.input().path())) {
      return Outcome.Failed.byRewriting(item, null);
    }
    Input input = source.lookAgain(item.input());
    if (input.problem() == null && attempt.rules().isSettling(input)) {
      return new Outcome.Deferred(item, InputRules.ARRIVING);
    }
    String refusal = attempt.rules().refusal(input);
    if (refusal != null) {
      return Outcome.Failed.refused(item, input, refusal);
    }

    LocalInput local = source.open(input);
    boolean isNeeded = false;
    try {
      // The digest comes first. One taken afterwards could record an edit that the command never
      // saw.
      Reading before = local.reading() != null ? local.reading() : readingOf(item, input);
      if (item.unconfirmed() && before.sameContent(requireNonNull(item.entry().made()).reading())) {
        return new Outcome.Unchanged(item, before);
      }
      String main = attempt.destination().mainOutput(item.key());
      isNeeded = opened.add(new Opened(item, input, local, before, main));
      return null;
    } finally {
      if (!isNeeded) {
        local.close();
      }
    }
  }

  private Reading readingOf(DueItem item, Input input) throws IOException {
    Reading known = item.reading();
    return !lane.lastTry() && known != null && known.stamp().sameStat(input.stamp())
        ? known
        : source.read(input, item.lastReading());
  }

  private void runCommand() throws IOException, InterruptedException {
    List<Input> inputs = new ArrayList<>();
    List<String> mains = new ArrayList<>();
    List<DueItem> items = new ArrayList<>();
    for (Opened each : opened) {
      inputs.add(each.input);
      mains.add(each.main);
      items.add(each.item);
    }

    Ran ran;
    Facts.OfInputs facts;
    try (Call call = prepare(mains)) {
      lane.beforeCommand().await(items);
      lane.finder().begin(inputs);
      ran = call(call);
      facts = call.factsIn(ran.result);
    }

    Set<String> passedOver = new HashSet<>();
    for (Opened each : opened) {
      if (each.unclear || each.madeNothing) {
        passedOver.add(each.input.key());
      }
    }
    Predicate<Input> hasResult = input -> !passedOver.contains(input.key());
    List<DependencyFinder.FoundInTry> findings =
        lane.finder().end(inputs, mains, hasResult, ran.trace, ran.result.reads());
    for (int i = 0; i < opened.size(); i++) {
      Opened each = opened.get(i);
      Outcome outcome;
      try {
        outcome = settle(each, ran, findings.get(i), facts.of(each.local.paths().getFirst()));
      } catch (IOException e) {
        outcome = outcomeOf(each.item, e);
      }
      if (outcome != null) {
        outcomes.put(each.item.key(), outcome);
      }
    }
  }

  /** An item that is alone has its own folder from the start, and so the same path in each run. */
  private Call prepare(List<String> mains) throws IOException {
    Opened first = opened.getFirst();
    if (opened.size() == 1) {
      return commandFor(first, first.local.paths());
    }
    Path own = staging.reserveForBatch(first.item.key());
    shared = first.main.isEmpty() ? null : staging.createFolder(own, mains);
    List<Call> calls = new ArrayList<>();
    for (Opened each : opened) {
      calls.add(callFor(each, each.local.paths(), shared, own));
    }
    return Call.ofBatch(templates, calls);
  }

  private Call commandFor(Opened one, List<Path> inputs) throws IOException {
    Call call = callInOwnFolder(one, inputs);
    return templates.batchSize() > 1 ? Call.ofBatch(templates, List.of(call)) : call;
  }

  private Call callInOwnFolder(Opened one, List<Path> inputs) throws IOException {
    Path own = staging.reserveFor(one.item.key());
    one.folder = one.main.isEmpty() ? null : staging.createFolder(own, one.main);
    return callFor(one, inputs, one.folder, own);
  }

  private Call callFor(Opened one, List<Path> inputs, @Nullable Path folder, Path own)
      throws IOException {
    Path out = folder == null ? null : attempt.destination().writtenAt(folder, one.main);
    return Call.prepare(templates, one.item.key(), inputs, out, own, place);
  }

  /** However a command in place ends, what it made goes to its private folder. */
  private Ran call(Call call) throws IOException, InterruptedException {
    Opened first = opened.getFirst();
    try (InPlace inPlace = staging.clearWayFor(first.item.key())) {
      try {
        return runAndJudge(call);
      } finally {
        if (inPlace != null) {
          inPlace.collect(requireNonNull(first.folder));
        }
      }
    }
  }

  /** Runs the command, and {@code validate} for each item whose files are known. */
  private Ran runAndJudge(Call call) throws IOException, InterruptedException {
    long began = System.nanoTime();
    CallResult result = lane.commands().run(call);
    boolean hasOut = attempt.destination().hasOutputs();
    boolean full = (hasOut || result.error() != null) && staging.isFull();
    if (full || result.error() != null) {
      String why =
          full && hasOut
              ? "the disk under " + Names.whole(call.own()) + " is full"
              : requireNonNull(result.error());
      Failure failure = result.failure(why);
      for (Opened each : opened) {
        each.failure = failure;
        each.unclear = opened.size() > 1 && !full;
      }
    } else if (shared != null) {
      divide(shared, result);
    } else {
      for (int i = 0; i < opened.size(); i++) {
        opened.get(i).failure = judge(opened.get(i), call.items().get(i), result);
      }
    }

    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
    String name = ItemKey.show(opened.getFirst().item.key());
    Trace trace = lane.commands().takeTrace(opened.size() > 1 ? "the batch of " + name : name);
    String direct = lane.finder().writtenIntoOut(trace);
    if (direct != null) {
      attempt.warn().accept(MissingOutputs.wroteIntoOut(job));
      opened.stream()
          .filter(each -> each.lacksOutput)
          .forEach(each -> each.failure = result.failure(MissingOutputs.inPlaceOfOut(direct)));
    }
    if (shared != null && job.get(Keys.OPTIONAL_OUTPUT)) {
      // A command that stops early with status 0 has not decided that the rest need no output.
      Predicate<Input> unread = lane.finder().unreadIn(trace);
      opened.forEach(each -> each.unclear |= each.madeNothing && unread.test(each.input));
    }
    if (!hasOut && opened.size() > 1) {
      // No missing output shows that a command has used only some of its arguments.
      Predicate<Input> unread = lane.finder().unreadIn(trace);
      if (!opened.stream().allMatch(each -> unread.test(each.input))) {
        opened.forEach(each -> each.unclear |= !each.input.folder() && unread.test(each.input));
      }
    }
    Effort effort = share(lane.commands().takeEffort(call), opened.size());
    return new Ran(result, Math.max(1, millis / opened.size()), effort, full, trace);
  }

  private static Effort share(Effort all, int items) {
    return items == 1
        ? all
        : new Effort(
            new Usage(all.usage().peakBytes(), all.usage().cpu().dividedBy(items)),
            all.tries(),
            all.outOfMemory(),
            all.wroteErrors(),
            all.log());
  }

  /** Moves each item's files from a batch's folder into its own, and judges them there. */
  private void divide(Path folder, CallResult result) throws IOException, InterruptedException {
    BatchOutputs outputs =
        new BatchOutputs(folder, opened.stream().map(each -> Names.name(each.main)).toList());
    String unowned = outputs.unowned();
    if (unowned != null) {
      attempt.warnOfUnowned(unowned);
    }

    for (Opened each : opened) {
      String name = Names.name(each.main);
      each.madeNothing = job.get(Keys.OPTIONAL_OUTPUT) && outputs.hasNothingOf(name);
      each.unclear = unowned != null || !(each.madeNothing || outputs.isComplete(name));
      if (!each.unclear) {
        try (Call own = callInOwnFolder(each, each.local.paths())) {
          each.unclear = !outputs.move(name, requireNonNull(each.folder));
          each.failure = each.unclear ? null : judge(each, own, result);
        }
      }
    }
  }

  private @Nullable Failure judge(Opened one, Call call, CallResult result)
      throws IOException, InterruptedException {
    Path out = call.out();
    if (out != null
        && job.get(Keys.OPTIONAL_OUTPUT)
        && job.get(Keys.STDOUT)
        && Files.size(out) == 0) {
      Files.delete(out);
    }

    if (attempt.destination() instanceof InPlaceDestination inPlace) {
      MadePath missing = inPlace.missing(one.item.key());
      if (missing != null && !job.get(Keys.OPTIONAL_OUTPUT)) {
        return result.failure(MissingOutputs.inPlace(missing));
      }
      if (missing != null && missing.name().equals(one.main)) {
        return null;
      }
    } else if (out != null && !staging.holds(out)) {
      one.lacksOutput = !attempt.madeNothing(requireNonNull(out.getParent()));
      return one.lacksOutput ? result.failure(MissingOutputs.inStaging(job, templates, out)) : null;
    }
    return lane.commands().validate(call).orElse(null);
  }

  /** Returns null for an item that must run again in a smaller batch. */
  private @Nullable Outcome settle(
      Opened one, Ran ran, DependencyFinder.FoundInTry finding, String facts)
      throws IOException, InterruptedException {
    // A fetched copy is this item's own, so nothing else can have changed it.
    Reading after = one.local.reading() != null ? one.before : confirm(one.input, one.before);
    Upstream unfinished = lane.finder().waitsFor(finding.found());
    if (after == null) {
      return changedUnderCommand(one, ran);
    }
    if (unfinished != null) {
      return new Outcome.Waiting(one.item, unfinished);
    }
    if (finding.objection() != null && !ran.diskFull) {
      return new Outcome.Voided(one.item, finding.objection());
    }
    if (one.unclear) {
      return null;
    }
    if (one.failure != null) {
      return new Outcome.Failed(one.item, one.failure, ran.millis, ran.effort, ran.diskFull, null);
    }

    Path folder = one.folder;
    one.folder = null;
    return new Outcome.Made(
        one.item,
        after,
        folder,
        List.of(),
        ran.millis,
        ran.effort,
        facts,
        Result.PROCESSED,
        finding.found());
  }

  /** Returns the reading to record, or null if the command may have seen other content. */
  private @Nullable Reading confirm(Input input, Reading before) throws IOException {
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
    if (!sameStat && !lane.lastTry() && input.local()) {
      return null;
    }
    Reading after = source.read(now, before);
    return after.sameContent(before) ? after : null;
  }

  private Outcome changedUnderCommand(Opened one, Ran ran)
      throws IOException, InterruptedException {
    discardFolderOf(one);
    Invocation command = templates.command();
    boolean getsInput = command == null || command.namesInput() || job.get(Keys.WORKER);
    Digest content =
        new Rewrites(source, staging, getsInput, copies -> rehearse(one, copies))
            .find(one.input, one.before, ran.trace);
    if (content == null) {
      return new Outcome.Voided(one.item, ItemAttempt.KEPT_CHANGING);
    }
    attempt.rewritten().add(one.input.path());
    Failure failure = ran.result.failure(DueItem.REWROTE_INPUT);
    return new Outcome.Failed(one.item, failure, ran.millis, ran.effort, false, content);
  }

  private void rehearse(Opened one, List<Path> copies) throws IOException, InterruptedException {
    CommandAttempt rehearsal = new CommandAttempt(attempt, lane, place, outcomes);
    rehearsal.opened.add(one);
    List<Input> inputs = List.of(one.item.input());
    try (Call call = commandFor(one, copies)) {
      lane.finder().begin(inputs);
      Ran ran = rehearsal.call(call);
      lane.finder().end(inputs, List.of(one.main), _ -> true, ran.trace, ran.result.reads());
    } finally {
      if (one.folder != null) {
        Staging.discard(one.folder);
        one.folder = null;
      }
    }
  }

  private void cleanUp() throws IOException {
    try {
      if (shared != null) {
        discard(shared, opened);
      }
      for (Opened each : opened) {
        discardFolderOf(each);
      }
    } finally {
      for (Opened each : opened) {
        each.local.close();
      }
    }
  }

  private void discardFolderOf(Opened one) throws IOException {
    if (one.folder != null) {
      discard(one.folder, List.of(one));
      one.folder = null;
    }
  }

  /** A command such as mv may have left the only copy of an input in the private folder. */
  private void discard(Path folder, List<Opened> madeFrom) throws IOException {
    for (Opened each : madeFrom) {
      if (hasVanished(each.local) && Files.isDirectory(folder) && !Trees.list(folder).isEmpty()) {
        attempt
            .warn()
            .accept(
                ItemKey.show(each.item.key())
                    + " vanished while its command ran, so what the command made is kept in "
                    + Names.whole(staging.rescue(folder))
                    + ". A command must leave its input in place.");
        return;
      }
    }
    Staging.discard(folder);
  }

  private static boolean hasVanished(LocalInput local) {
    return local.reading() == null && !local.paths().stream().allMatch(Files::exists);
  }
}
