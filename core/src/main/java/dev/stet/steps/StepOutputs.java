package dev.stet.steps;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.OtherSteps;
import dev.stet.files.Faults;
import dev.stet.files.Names;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputScope;
import dev.stet.recipe.NameForecast;
import dev.stet.recipe.NameForecast.PossibleNames;
import dev.stet.report.AfterStatus;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.ListedFile;
import dev.stet.store.Output;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The outputs of one step as the other steps see them: those on record, and those that unfinished
 * work may still write. The step's own thread notes changes and then {@link #announce announces}
 * them together. Any thread may ask.
 */
public final class StepOutputs {
  /** What a step tells those that follow it. It does not change once it has been announced. */
  final class News {
    final List<PendingNames.Writer> begun = new ArrayList<>();
    final List<PendingNames.Writer> over = new ArrayList<>();

    /** The outputs that are gone, or are about to be. */
    final List<String> removed = new ArrayList<>();

    /** The outputs that were made, and those of them that later steps did not have before. */
    final List<ListedFile> files = new ArrayList<>();

    final List<String> added = new ArrayList<>();

    /** For a temporary step, how many items it has made with these. It is 0 if these are none. */
    long made;

    /** Whether the step has ended. */
    boolean isLast;

    StepOutputs step() {
      return StepOutputs.this;
    }

    boolean isEmpty() {
      return !isLast && begun.size() + over.size() + removed.size() + files.size() + made == 0;
    }
  }

  /**
   * An item or a forecast.
   *
   * @param mains the main outputs that it may come to have
   * @param isListed whether later steps have its recorded outputs among their inputs
   */
  private record Expected(PendingNames.Writer work, PossibleNames mains, boolean isListed) {}

  private final Step step;
  private final boolean hasOthers;
  private final CountDownLatch counted = new CountDownLatch(1);
  private final CountDownLatch ended = new CountDownLatch(1);

  /** Items are here by their keys, and forecasts by their work. */
  private final Map<Object, Expected> expected = new ConcurrentHashMap<>();

  private final Set<String> gone = ConcurrentHashMap.newKeySet();
  private final PendingNames pending = new PendingNames();
  private final Set<PendingNames.Writer> announced = new LinkedHashSet<>();
  private final NavigableMap<String, Long> writtenAt = new TreeMap<>();
  private final List<Queue<News>> followers = new ArrayList<>();
  private final Set<Queue<News>> awaitingEnd = Collections.newSetFromMap(new IdentityHashMap<>());
  private News draft = new News();

  private final OutputKinds kinds;

  /** Null unless the step is temporary. */
  private final @Nullable Temporaries temporaries;

  private long madeAnnounced;

  private @Nullable Set<String> ofGoneInputs;
  private volatile @Nullable Records records;
  private volatile boolean busy = true;
  private volatile long endedAt;
  private volatile @Nullable Upstream owedEffects;

  private volatile @Nullable Throwable fault;

  /**
   * Where the outputs of a file job are on record.
   *
   * @param salvage whether damaged state reads as empty
   */
  public record Records(Path state, boolean salvage, InputScope scope, Destination destination) {
    Manifest open() throws IOException {
      return salvage ? Manifest.readOrEmpty(state) : Manifest.read(state);
    }
  }

  StepOutputs(Step step, boolean hasOthers, @Nullable Temporaries temporaries) {
    this.temporaries = temporaries;
    this.step = step;
    this.hasOthers = hasOthers;
    kinds = new OutputKinds(step.settings().runsInPlace());
  }

  public void open(Records where) {
    if (temporaries != null) {
      temporaries.open(where);
    }
    records = where;
  }

  public @Nullable Temporaries temporaries() {
    return temporaries;
  }

  /** Whether an item needs work that this run has not finished. */
  public boolean isExpected(String key) {
    return expected.containsKey(key);
  }

  /** Notes an item that needs work, or may. */
  public void expect(Entry entry, @Nullable Upstream waitsFor) {
    if (hasOthers && !expected.containsKey(entry.key())) {
      learnFrom(entry);
      put(entry, waitsFor == null ? noteOf(entry, "needs work") : waitsFor.note());
    }
  }

  /** Notes an item whose input is gone. Later steps no longer have its outputs as inputs. */
  public synchronized void expectPruning(Entry entry) {
    if (temporaries != null) {
      temporaries.noteGone(entry.key());
    }
    if (hasOthers && gone.add(entry.key())) {
      if (ofGoneInputs != null) {
        ofGoneInputs.addAll(namesOf(entry));
      }
      entry.outputs().forEach(output -> draft.removed.add(output.name()));
      put(entry, noteOf(entry, "is gone"));
    }
  }

  /** Notes items that may come to exist, if this work of an earlier step makes their inputs. */
  void foresee(PendingNames.Writer forecast, PossibleNames mains) {
    put(forecast, forecast.cause, List.of(), mains, false);
  }

  void withdraw(PendingNames.Writer forecast) {
    drop(forecast);
  }

  /** Notes that the step could not see all its inputs, so that it may have any further output. */
  public void expectAnything(String problem) {
    PossibleNames any = new PossibleNames(List.of(), List.of(""));
    foresee(new PendingNames.Writer(ofStep("has a fault: " + problem, false), List.of(), any), any);
  }

  /** Notes that an item will write nothing after all. */
  public void withdraw(String key) {
    drop(key);
  }

  /** Notes that an item has turned out to be current as it is recorded. */
  public void keep(Entry entry) throws IOException {
    replace(entry, entry);
  }

  private void drop(Object itemOrForecast) {
    Expected was = expected.remove(itemOrForecast);
    if (was != null) {
      draft.over.add(was.work);
    }
  }

  /** Notes an item that is current now. {@code before} is its record from before it ran. */
  public void replace(Entry before, Entry now) throws IOException {
    if (temporaries != null) {
      draft.made = temporaries.noteMade(now);
    }
    if (hasOthers) {
      replaceFiles(before, now);
      drop(now.key());
      gone.remove(now.key());
      learnFrom(now);
    }
  }

  /** The keys of the items that are expected. */
  public List<String> expectedKeys() {
    return expected.keySet().stream()
        .filter(String.class::isInstance)
        .map(String.class::cast)
        .sorted(Names.PATH_ORDER)
        .toList();
  }

  /** Takes what this item made as a sign of what a new item will make. */
  public void learnFrom(Entry entry) {
    if (kinds.learnFrom(entry)) {
      expectAgain(false);
    }
  }

  /**
   * Works out anew what all that is expected may write. With {@code isFinal}, this run will not do
   * so.
   */
  private void expectAgain(boolean isFinal) {
    for (Map.Entry<Object, Expected> each : List.copyOf(expected.entrySet())) {
      Expected was = each.getValue();
      Upstream cause = was.work.cause;
      put(
          each.getKey(),
          new Upstream(cause.step(), cause.key(), cause.note(), isFinal || cause.isFinal()),
          was.work.recorded,
          was.mains,
          was.isListed);
    }
  }

  /**
   * Says that every item that needs work is expected now.
   *
   * @param hasWork whether the step has work of any kind
   */
  public void announceAllWork(boolean hasWork) {
    if (isCounted()) {
      return;
    }
    busy = hasWork || !expected.isEmpty();
    Settings job = step.settings();
    owedEffects = busy && (hasEffects() || job.get(Keys.AFTER).isPresent()) ? asCause() : null;
    announce();
    counted.countDown();
  }

  /** Tells the other steps of all that was noted. */
  public synchronized void announce() {
    News news = draft;
    if (news.isEmpty()) {
      return;
    }
    draft = new News();
    madeAnnounced = Math.max(madeAnnounced, news.made);
    news.begun.forEach(pending::add);
    news.begun.forEach(announced::add);
    news.over.forEach(pending::remove);
    news.over.forEach(announced::remove);
    long now = System.nanoTime();
    news.removed.forEach(name -> writtenAt.put(name, now));
    news.files.forEach(file -> writtenAt.put(file.name(), now));
    if (ofGoneInputs != null) {
      for (ListedFile file : news.files) {
        ofGoneInputs.remove(file.name());
      }
    }
    followers.forEach(inbox -> inbox.add(news));
  }

  /**
   * Notes why this run has not finished what is still expected. {@link #end} announces that.
   *
   * @param blocked what the items that never ran were waiting for
   */
  public void noteUnfinished(Manifest manifest, Map<String, DueItem> blocked) throws IOException {
    if (!hasOthers || expected.isEmpty()) {
      return;
    }
    manifest.forEach(this::learnFrom);
    for (String key : expectedKeys()) {
      Entry entry = requireNonNullElse(manifest.find(key), Entry.waiting(key));
      DueItem item = blocked.get(key);
      String how = entry.failures() != null ? "failed" : "is left to a later run";

      if (entry.status() != Entry.Status.DONE && !gone.contains(key)) {
        // A step that goes on reads the files that are there, which may be ahead of the record.
        replaceFiles(entry, entry);
      }
      put(entry, item == null ? noteOf(entry, how) : requireNonNull(item.waitsFor()).note());
    }
  }

  /** Says that the step has ended. {@code stop} is the fault that ended it early, or null. */
  synchronized void end(Summary counts, @Nullable Throwable stop) {
    fault = stop;
    endedAt = System.nanoTime();
    expectAgain(true);
    // A failed after line is the last problem, and leaves the outputs whole.
    boolean afterFailed = counts.after() == AfterStatus.FAILED;
    Upstream unseen = null;
    if (stop != null) {
      unseen = ofStep("was stopped", true);
    } else if (counts.problems().size() > (afterFailed ? 1 : 0)) {
      unseen = ofStep("has a fault: " + counts.problems().getFirst().error(), true);
    }
    boolean unfinished =
        counts.failed() + counts.deferred() + counts.blocked() + expected.size() > 0;
    boolean owes =
        afterFailed || counts.after() == AfterStatus.WAITING || (hasEffects() && unfinished);
    draft.isLast = true;
    ended.countDown();
    announce();
    Upstream first = firstCause();
    owedEffects = !owes ? unseen : first != null ? first : ofStep("did not finish", true);
    counted.countDown();
    awaitingEnd.forEach(this::tellOfEnd);
  }

  Step step() {
    return step;
  }

  boolean isOpen() {
    return records != null;
  }

  OutputKinds kinds() {
    return kinds;
  }

  boolean isCounted() {
    return counted.getCount() == 0;
  }

  public boolean hasEnded() {
    return ended.getCount() == 0;
  }

  /** Whether the step has work that it has yet to finish, or may have. */
  boolean isBusy() {
    return busy && !hasEnded();
  }

  boolean wasBusyAfter(long time) {
    return busy && (!hasEnded() || endedAt - time > 0);
  }

  /** The whole step, as something to wait for. */
  Upstream asCause() {
    return ofStep("has work to do", false);
  }

  /** Waits until the step has ended, or else only until its work is counted. */
  void await(boolean untilEnd) throws IOException, InterruptedException {
    (untilEnd ? ended : counted).await();
    throwFault();
  }

  /** A step that cannot go on stops those after it, with the same fault. */
  void throwFault() throws IOException, InterruptedException {
    Faults.rethrow(fault);
  }

  /** Any work that keeps the step from being current, or null. */
  synchronized @Nullable Upstream owed() {
    Upstream first = firstCause();
    return first != null ? first : owedEffects();
  }

  /** Work whose result is no file in a local {@code out}, so that no trace shows who uses it. */
  synchronized @Nullable Upstream owedEffects() {
    return isCounted() ? owedEffects : asCause();
  }

  /** As {@link OtherSteps#writerOf}, for a name in this step's {@code out}. */
  synchronized @Nullable Upstream writerOf(String name, OtherSteps.Extent extent, long since) {
    if (!isCounted() || fault != null) {
      return owedEffects();
    }
    boolean tree = extent == OtherSteps.Extent.TREE;
    PendingNames.Writer work = tree ? pending.inTree(name) : pending.at(name);
    if (work != null) {
      boolean isOwn = work.cause.step().equals(step.name());
      return new Upstream(
          step.name(), isOwn ? work.cause.key() : "", work.cause.note(), hasEnded());
    }
    // "0" is the character after "/".
    Map<String, Long> below = name.isEmpty() ? writtenAt : writtenAt.subMap(name + "/", name + "0");
    boolean written =
        writtenAt.getOrDefault(name, since) - since > 0
            || (tree && below.values().stream().anyMatch(time -> time - since > 0));
    return written ? asCause() : null;
  }

  boolean hasFile(String name) {
    Records where = records;
    return where != null && Files.isRegularFile(where.destination.locate(name));
  }

  synchronized boolean hasWritten(String name) {
    return writtenAt.containsKey(name);
  }

  /** Has all news go to this inbox, starting with the work that is unfinished now. */
  synchronized void follow(Queue<News> inbox) {
    News first = new News();
    first.isLast = !isBusy();
    first.made = madeAnnounced;
    first.begun.addAll(announced);
    inbox.add(first);
    if (!first.isLast) {
      followers.add(inbox);
    }
  }

  /** Has an empty news go to the step's own inbox, so that its thread stops waiting. */
  void nudge(Queue<News> inbox) {
    if (inbox.isEmpty()) {
      inbox.add(new News());
    }
  }

  /** Has an empty last news go to this inbox, once the step has ended. */
  synchronized void tellOfEnd(Queue<News> inbox) {
    if (hasEnded()) {
      News last = new News();
      last.isLast = true;
      inbox.add(last);
    } else {
      awaitingEnd.add(inbox);
    }
  }

  /**
   * Passes on the outputs that are on record.
   *
   * @param usesLastGood whether the caller reads the outputs of items that this run left unfinished
   */
  void list(boolean usesLastGood, Consumer<ListedFile> each) throws IOException {
    Records where = requireNonNull(records);
    try (Manifest manifest = where.open()) {
      Entries entries = manifest.entries();
      for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
        if (!gone.contains(entry.key()) && where.scope.selects(entry)) {
          addFiles(entry, (usesLastGood && hasEnded()) || !expected.containsKey(entry.key()), each);
        }
      }
    }
  }

  /** The names of the outputs whose inputs are gone, whether they were kept or deleted. */
  synchronized Set<String> ofGoneInputs() throws IOException {
    if (ofGoneInputs == null) {
      Set<String> names = ConcurrentHashMap.newKeySet();
      try (Manifest manifest = requireNonNull(records).open()) {
        manifest.forEach(
            entry -> {
              if (entry.status() == Entry.Status.KEPT || gone.contains(entry.key())) {
                names.addAll(namesOf(entry));
              }
            });
      }
      ofGoneInputs = names;
    }
    return ofGoneInputs;
  }

  private void replaceFiles(Entry before, Entry now) throws IOException {
    Expected was = expected.get(now.key());
    Set<String> listed = new HashSet<>(was != null && was.isListed ? was.work.recorded : List.of());
    Set<String> removed = new LinkedHashSet<>(namesOf(before));
    addFiles(
        now,
        true,
        file -> {
          removed.remove(file.name());
          draft.files.add(file);
          if (!listed.contains(file.name())) {
            draft.added.add(file.name());
          }
        });
    draft.removed.addAll(removed);
  }

  private void addFiles(Entry entry, boolean willBeRead, Consumer<ListedFile> each)
      throws IOException {
    if (entry.made() == null) {
      return;
    }
    for (Output output : temporaries == null ? entry.outputs() : entry.knownOutputs()) {
      // The record of a link says nothing of what it leads to, and that of a failed item may be
      // behind its files. But a temporary file that is not on disk is not gone.
      if (willBeRead
          && (output.link() || (entry.status() != Entry.Status.DONE && temporaries == null))) {
        requireNonNull(records).destination.files().examine(output.name()).forEach(each);
      } else {
        each.accept(ListedFile.of(output));
      }
    }
  }

  private void put(Entry entry, String note) {
    Destination out = requireNonNull(records).destination;
    PossibleNames mains =
        gone.contains(entry.key()) ? PossibleNames.NONE : NameForecast.mainsOf(out, entry.key());
    put(
        entry.key(),
        new Upstream(step.name(), entry.key(), note, false),
        namesOf(entry),
        mains,
        entry.made() != null && !gone.contains(entry.key()));
  }

  private void put(
      Object id, Upstream cause, List<String> recorded, PossibleNames mains, boolean isListed) {
    drop(id);
    PendingNames.Writer work =
        new PendingNames.Writer(
            cause, recorded, kinds.withExtras(mains, isListed ? recorded : List.of()));
    expected.put(id, new Expected(work, mains, isListed));
    draft.begun.add(work);
  }

  private boolean hasEffects() {
    Records where = records;
    return where == null || !step.settings().canBeTried() || where.destination.isRemote();
  }

  private @Nullable Upstream firstCause() {
    return announced.isEmpty() ? null : announced.iterator().next().cause;
  }

  Upstream ofStep(String what, boolean isFinal) {
    return new Upstream(step.name(), "", "the step " + step.name() + " " + what, isFinal);
  }

  private String noteOf(Entry entry, String what) {
    return ItemKey.show(entry.key(), step.name()) + " " + what;
  }

  private static List<String> namesOf(Entry entry) {
    return entry.outputs().stream().map(Output::name).toList();
  }
}
