package dev.stet.steps;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.plan.DueItem;
import dev.stet.plan.EarlierSteps;
import dev.stet.recipe.NameForecast;
import dev.stet.recipe.NameForecast.PossibleNames;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.Listing;
import dev.stet.store.Selection;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the work of other steps for one step. It says which items must wait for that work, and
 * which should be examined again because some of it is over. Only the step's own thread changes it.
 */
public final class StepInputs implements EarlierSteps {
  /**
   * The items to examine again.
   *
   * @param keys those whose inputs may have changed. One that {@code files} does not yield is gone.
   * @param others those whose inputs are as before, and that waited for a dependency
   */
  public record Woken(Set<String> keys, Listing files, List<DueItem> others) {}

  /** Items that may come to exist or gain members, and for how many pieces of work that holds. */
  private static final class Forecast {
    final PendingNames.Writer keys;
    int count;

    Forecast(PendingNames.Writer keys) {
      this.keys = keys;
    }
  }

  private record ForecastId(PossibleNames keys, boolean isFinal) {}

  private record Followed(PendingNames.Writer names, ForecastId forecast) {}

  private final Step step;
  private final PipelineState pipeline;
  private final NeededSteps needs;
  private final Loans loans;
  private final StepOutputs outputs;
  private final Templates templates;
  private final Selection selection;
  private final NameForecast forecast;
  private final InputFiles files;
  private final boolean declaresCompanions;
  private final Map<StepOutputs, String> prefixes = new LinkedHashMap<>();
  private final BlockingQueue<StepOutputs.News> inbox = new LinkedBlockingQueue<>();
  private final List<StepOutputs.News> unread = new ArrayList<>();
  private final Set<StepOutputs> atWork = new HashSet<>();
  private final Map<PendingNames.Writer, Followed> followed = new HashMap<>();
  private final Map<ForecastId, Forecast> forecasts = new LinkedHashMap<>();
  private final PendingNames pendingFiles = new PendingNames();
  private final PendingNames pendingKeys = new PendingNames();

  // The keys to look at again when a piece of work, or a whole step, is over.
  private final Map<PendingNames.Writer, Set<String>> watching = new HashMap<>();
  private final Map<StepOutputs, Set<String>> watchingSteps = new HashMap<>();

  private final Set<StepOutputs> readFrom = new HashSet<>();

  /** The inputs that have changed, by the keys of their items. */
  private final Map<String, Set<String>> changed = new HashMap<>();

  private final Set<String> woken = new LinkedHashSet<>();
  private final Set<String> wokenOthers = new LinkedHashSet<>();
  private @Nullable Upstream owed;
  private @Nullable Upstream owedToAll;
  private boolean follows;
  private boolean owesLastLook;
  private boolean namesChanged;
  private boolean unforeseen;

  public StepInputs(
      Step step,
      PipelineState pipeline,
      NeededSteps needs,
      Templates templates,
      Selection selection) {
    this.step = step;
    this.pipeline = pipeline;
    this.needs = needs;
    loans = new Loans(step, pipeline, needs);
    this.templates = templates;
    this.selection = selection;
    outputs = pipeline.of(step.name());
    forecast = new NameForecast(templates, selection);
    step.from()
        .forEach(
            name -> prefixes.put(pipeline.of(name), step.from().size() == 1 ? "" : name + "/"));
    declaresCompanions = !step.settings().get(Keys.COMPANIONS).isEmpty();
    files =
        new InputFiles(prefixes, needs.usesLastGood(), templates.companions(), declaresCompanions);
    Optional.ofNullable(outputs.temporaries())
        .ifPresent(own -> own.wakeBy(() -> outputs.nudge(inbox)));
    prefixes.forEach(
        (source, prefix) ->
            Optional.ofNullable(source.temporaries())
                .ifPresent(lender -> lender.groupBy(name -> groupOf(prefix + name))));
  }

  public Loans loans() {
    return loans;
  }

  /** The outputs that the steps in {@code from} have on record. */
  public Listing list() throws IOException {
    return files.list();
  }

  /** Whether the steps in {@code from} have all said which of their items need work. */
  public boolean areCounted() throws IOException, InterruptedException {
    boolean all = true;
    for (String name : step.from()) {
      all &= !pipeline.followsWork() || pipeline.planned(name).isCounted();
    }
    return all;
  }

  /** Waits until they have ended, or else only until they have said that. */
  public void await(boolean untilEnd) throws IOException, InterruptedException {
    for (StepOutputs source : prefixes.keySet()) {
      source.await(untilEnd);
    }
  }

  /**
   * Says how to take folders whole, if this step would take each file of an earlier step's folders.
   */
  public @Nullable String adviceOnFolders() {
    Settings job = step.settings();
    if (!job.get(Keys.INCLUDE).isEmpty()
        || job.get(Keys.MATCH).isPresent()
        || job.get(Keys.GROUP).isPresent()) {
      return null;
    }
    for (Map.Entry<StepOutputs, String> source : prefixes.entrySet()) {
      String folder = source.getKey().kinds().folderOutput();
      if (folder != null) {
        String above = Names.folder(source.getValue() + folder);
        return "the step %s makes folders such as %s, and each file in them is an input here. To take each folder whole, set include = \"%s\"."
            .formatted(source.getKey().step().name(), folder, Names.join(Glob.escape(above), "*/"));
      }
    }
    return null;
  }

  /** Whether one of the steps in {@code from} has work to do. */
  public boolean haveWork() {
    return prefixes.keySet().stream().anyMatch(StepOutputs::isBusy);
  }

  /** Starts to follow the other steps. Call it just before the first survey. */
  public void follow() throws IOException, InterruptedException {
    if (pipeline.followsWork() && !follows) {
      follows = true;
      atWork.addAll(prefixes.keySet());
      prefixes.keySet().forEach(source -> source.follow(inbox));
      readNews();
      forgetItems();
      owesLastLook = false;
    }
  }

  /** Drops all that concerns single items, since a whole survey follows. */
  public void forgetItems() {
    Stream.of(watching, watchingSteps, changed).forEach(Map::clear);
    Stream.of(woken, wokenOthers).forEach(Set::clear);
    owed = needs.owed();
    owedToAll = needs.owedToAll();
    unforeseen = false;
  }

  /** Whether the steps in {@code from} have ended, so that no input will come, go or change. */
  @Override
  public boolean areComplete() {
    return atWork.isEmpty();
  }

  /** Unfinished work that may add items whose names are not known yet, or null if there is none. */
  public @Nullable Upstream unknownItems() {
    return forecasts.isEmpty() ? null : forecasts.values().iterator().next().keys.cause;
  }

  /** Whether an earlier step will yet run an {@code after} line, whose result an item may read. */
  public boolean haveAfterLineToRun() {
    return atWork.stream().anyMatch(source -> source.step().settings().get(Keys.AFTER).isPresent());
  }

  /** Whether a step that this one went by has ended since the last look. */
  public boolean owesLastLook() {
    return owesLastLook;
  }

  /** Returns whether an input has changed that was not announced, so that only a survey is safe. */
  public boolean takeLastLook() {
    owesLastLook = false;
    return unforeseen;
  }

  /** Work of a step in {@code from} that went on after this {@link System#nanoTime}, or null. */
  public @Nullable Upstream workSince(long time) {
    return prefixes.keySet().stream()
        .filter(source -> source.wasBusyAfter(time))
        .map(StepOutputs::asCause)
        .findFirst()
        .orElse(null);
  }

  public boolean expectsNews() {
    for (StepOutputs other = needs.newlyRead.poll();
        other != null;
        other = needs.newlyRead.poll()) {
      followEnd(other);
    }
    return !atWork.isEmpty() || !readFrom.isEmpty();
  }

  public boolean hasNews() {
    return !unread.isEmpty() || !inbox.isEmpty();
  }

  /** Whether the last of the steps in {@code from} has ended, though its news is still unread. */
  public boolean hasLastNews() {
    return atWork.stream().allMatch(StepOutputs::hasEnded);
  }

  /**
   * Waits for news, and then until this value of {@link System#nanoTime} unless the news is the
   * last.
   */
  public void awaitNews(long notBefore) throws InterruptedException {
    if (!hasNews()) {
      unread.add(inbox.take());
    }
    for (long left = notBefore - System.nanoTime();
        left > 0 && !hasLastNews();
        left = notBefore - System.nanoTime()) {
      Optional.ofNullable(inbox.poll(left, TimeUnit.NANOSECONDS)).ifPresent(unread::add);
    }
  }

  @Override
  public @Nullable Upstream writerOf(Input input) {
    PendingNames.Writer work = workFor(input);
    return work == null ? null : work.cause;
  }

  @Override
  public @Nullable Upstream owed(boolean readsAreKnown) {
    return owedToAll != null || readsAreKnown ? owedToAll : owed;
  }

  @Override
  public boolean followsWork(Input input) {
    if (workFor(input) != null) {
      return true;
    }
    for (Input each : input.inputs()) {
      for (Map.Entry<StepOutputs, String> source : prefixes.entrySet()) {
        String prefix = source.getValue();
        if (each.allMembers().stream()
            .map(each::pathOf)
            .anyMatch(
                path ->
                    path.startsWith(prefix)
                        && source.getKey().hasWritten(path.substring(prefix.length())))) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public Predicate<String> explainedLosses() throws IOException {
    // Work that is still to come may bring an input back. The guard is asked again after it.
    if (!areComplete() && !pendingFiles.isEmpty()) {
      return _ -> true;
    }
    NavigableSet<String> names = new TreeSet<>();
    for (Map.Entry<StepOutputs, String> source : prefixes.entrySet()) {
      source.getKey().ofGoneInputs().forEach(name -> names.add(source.getValue().concat(name)));
    }
    // "0" is the character after "/".
    return input -> names.contains(input) || !names.subSet(input + "/", input + "0").isEmpty();
  }

  /** Has an item woken when the work that it waits for is over. */
  public void wakeLater(DueItem item) {
    Upstream cause = requireNonNull(item.waitsFor());
    PendingNames.Writer work = workFor(item.input());
    if (work != null) {
      watch(work, ItemKey.withoutEach(item.key()));
    } else if (!cause.isFinal()) {
      StepOutputs other = pipeline.of(cause.step());
      watchingSteps.computeIfAbsent(other, _ -> new LinkedHashSet<>()).add(item.key());
      followEnd(other);
    }
  }

  /**
   * Reads the news, and returns the items that it concerns and that wait for nothing else.
   *
   * @param waiting the items that wait, by their keys
   * @param isSettled whether an item was taken to be independent of the work of other steps
   */
  public Woken wake(Map<String, DueItem> waiting, Predicate<String> isSettled)
      throws IOException, InterruptedException {
    readNews();
    Set<String> keys = new LinkedHashSet<>();
    Set<String> paths = new HashSet<>();
    Map<String, Input> seen = new HashMap<>();
    for (String key : woken) {
      List<String> items = forecast.variants().stream().map(key::concat).toList();
      Input known =
          items.stream()
              .map(waiting::get)
              .filter(Objects::nonNull)
              .map(DueItem::input)
              .findFirst()
              .orElse(null);
      PendingNames.Writer work =
          known != null
              ? workFor(known)
              : templates.shape().isGrouped() ? pendingKeys.mayMake(key) : null;
      if (items.stream().anyMatch(isSettled)) {
        unforeseen = true;
      } else if (work != null && !work.cause.isFinal()) {
        watch(work, key);
      } else {
        keys.addAll(items);
        paths.addAll(requireNonNullElse(changed.remove(key), Set.of()));
        if (known != null) {
          known.inputs().forEach(each -> seen.put(each.path(), each));
        }
      }
    }
    List<DueItem> others =
        wokenOthers.stream()
            .filter(key -> !keys.contains(key))
            .map(waiting::get)
            .filter(Objects::nonNull)
            .toList();
    woken.clear();
    wokenOthers.clear();
    // On most nights files only change, and the long listing need not be made again.
    boolean sameNames = !namesChanged && seen.keySet().containsAll(paths);
    paths.addAll(seen.keySet());
    return new Woken(
        keys,
        sameNames || paths.isEmpty()
            ? files.updated(List.copyOf(seen.values()))
            : files.around(paths),
        others);
  }

  private void readNews() throws IOException, InterruptedException {
    inbox.drainTo(unread);
    NavigableSet<String> cameOrWent = new TreeSet<>();
    for (StepOutputs.News news : unread) {
      StepOutputs source = news.step();
      if (atWork.contains(source)) {
        loans.noteHeard(news);
        news.begun.forEach(work -> begin(work, requireNonNull(prefixes.get(source))));
        news.over.forEach(this::end);
        files.change(news, cameOrWent::add).forEach(this::noteChanged);
      }
      if (news.isLast) {
        if (atWork.remove(source)) {
          source.throwFault();
          needs.warnIfGoingOn(source);
        }
        readFrom.remove(source);
        owesLastLook = true;
        wokenOthers.addAll(requireNonNullElse(watchingSteps.remove(source), Set.of()));
      }
    }
    unread.clear();
    namesChanged |= !cameOrWent.isEmpty();
    unforeseen |= declaresCompanions && !cameOrWent.isEmpty();
    files.ownersOf(cameOrWent).forEach(this::noteChanged);
  }

  private void noteChanged(String file) {
    String input = selection.inputHolding(file);
    if (input != null) {
      String key = forecast.keyOf(input);
      changed.computeIfAbsent(key, _ -> new HashSet<>()).add(input);
      woken.add(key);
      loans.keepChanged(key, file);
    }
  }

  /** As {@link Temporaries#groupOf}. Files that lie together are likely to share a group. */
  private String groupOf(String file) {
    String input = selection.inputHolding(file);
    Temporaries own = outputs.temporaries();
    if (templates.shape().isGrouped()) {
      return input == null ? file : forecast.keyOf(input);
    }
    return own == null ? "" : own.groupOf(input == null ? file : templates.outputOf(input));
  }

  private void begin(PendingNames.Writer work, String prefix) {
    if (needs.counting(work.cause) == null) {
      return;
    }
    PendingNames.Writer names =
        prefix.isEmpty()
            ? work
            : new PendingNames.Writer(
                work.cause,
                work.recorded.stream().map(prefix::concat).toList(),
                work.coming.within(prefix));
    pendingFiles.add(names);
    ForecastId id = new ForecastId(forecast.keysOf(names.coming), work.cause.isFinal());
    followed.put(work, new Followed(names, id));
    if (!id.keys.isEmpty()) {
      Forecast items =
          forecasts.computeIfAbsent(
              id, _ -> new Forecast(new PendingNames.Writer(work.cause, List.of(), id.keys)));
      if (items.count++ == 0) {
        pendingKeys.add(items.keys);
        outputs.foresee(
            items.keys,
            step.settings().out().isEmpty() ? PossibleNames.NONE : forecast.outputsOf(id.keys));
      }
    }
  }

  private void end(PendingNames.Writer work) {
    Followed was = followed.remove(work);
    if (was == null) {
      return;
    }
    pendingFiles.remove(was.names);
    woken.addAll(requireNonNullElse(watching.remove(was.names), Set.of()));
    Forecast items = forecasts.get(was.forecast);
    if (items != null && --items.count == 0) {
      forecasts.remove(was.forecast);
      pendingKeys.remove(items.keys);
      outputs.withdraw(items.keys);
      woken.addAll(requireNonNullElse(watching.remove(items.keys), Set.of()));
    }
  }

  private void followEnd(StepOutputs other) {
    if (!atWork.contains(other) && readFrom.add(other)) {
      other.tellOfEnd(inbox);
    }
  }

  private void watch(PendingNames.Writer work, String key) {
    watching.computeIfAbsent(work, _ -> new LinkedHashSet<>()).add(key);
  }

  /** The unfinished work that may write a file of an input, or add a member to its group. */
  private PendingNames.@Nullable Writer workFor(Input input) {
    if (pendingFiles.isEmpty()) {
      return null;
    }
    if (input.isGroup()) {
      PendingNames.Writer work = pendingKeys.mayMake(ItemKey.withoutEach(input.key()));
      String folder = null;
      boolean isQuiet = false;
      for (int i = 0; work == null && i < input.group().size(); i++) {
        // Members come in order, and in most of their folders nothing is pending.
        Input member = input.group().get(i);
        String own = Names.folder(member.path());
        if (!own.equals(folder)) {
          folder = own;
          isQuiet = !declaresCompanions && pendingFiles.inTree(own) == null;
        }
        work = isQuiet ? null : workFor(member);
      }
      return work;
    }
    String path = input.path();
    PendingNames.Writer work =
        input instanceof Input.WholeFolder ? pendingFiles.inTree(path) : pendingFiles.at(path);
    if (work == null && input.problem() != null) {
      // The part that it lacks may come from any work that may write beside it.
      work = pendingFiles.mayMake(path);
    }
    return work != null
        ? work
        : pendingFiles.besides(path, templates.companions(), declaresCompanions);
  }
}
