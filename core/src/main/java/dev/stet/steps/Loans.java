package dev.stet.steps;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.OtherSteps;
import dev.stet.files.Names;
import dev.stet.job.Runner;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.plan.Survey;
import dev.stet.process.Cancellation;
import dev.stet.report.AfterStatus;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.ListedFile;
import dev.stet.store.Output;
import dev.stet.store.TemporaryOutputs;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The temporary outputs that one step needs. The step keeps the inputs of its unfinished items on
 * disk, and borrows all that an item reads before it runs. Only the step's own thread uses it.
 */
public final class Loans {
  /** Outputs that stay on disk until this is closed. Those that were removed are made again. */
  public final class Loan implements AutoCloseable {
    private final String borrower;
    private final Set<Temporaries.Item> items = new HashSet<>();
    private final Queue<Temporaries.Item> missing = new ArrayDeque<>();

    private Loan(String borrower) {
      this.borrower = borrower;
    }

    /** Adds an item's input, the files that it names, and those that it read in its last run. */
    public void addItem(DueItem item, JobDependencies dependencies) throws IOException {
      itemsOf(item.input()).forEach(this::add);
      addPaths(dependencies.usesOf(item.input(), item.entry().dependencies()));
    }

    /** Adds what every item reads, or may read unseen. */
    public void addCommon(JobDependencies dependencies) {
      addPaths(dependencies.usesOfRecipe());
      // Only a result that is traced here can be discarded if it turns out to have lacked a file.
      boolean seesReads =
          dependencies.isTraced() && job.canBeTried() && job.get(Keys.RUNNER) == Runner.LOCAL;
      addAllOf(lender -> !seesReads || lender.isInBucket());
    }

    private void addPaths(List<OtherSteps.Use> uses) {
      for (OtherSteps.Use use : uses) {
        for (PipelineState.Place place : needs.temporaryPlaces(use.path())) {
          place.temporaries().itemsAt(place.name(), use.extent()).forEach(this::add);
        }
      }
    }

    /** Adds every output of the steps that this one reads by name. */
    public Loan addAllReadByName() {
      addAllOf(_ -> true);
      return this;
    }

    private void addAllOf(Predicate<Temporaries> lenders) {
      for (Temporaries lender : pipeline.temporaries()) {
        if (lender.isReadByName(step) && lenders.test(lender)) {
          lender.itemsAt("", OtherSteps.Extent.TREE).forEach(this::add);
        }
      }
    }

    /** Adds the item that a command lacked. */
    public void addLacked(Upstream cause) {
      add(requireNonNull(removedItem(cause)));
    }

    /** Whether all of it is on disk. */
    public boolean isReady() {
      while (!missing.isEmpty() && missing.element().isWhole()) {
        missing.remove();
      }
      return missing.isEmpty();
    }

    /** Why it will not become ready, or null. */
    public @Nullable Upstream refusal() {
      return isReady() ? null : missing.element().refusal();
    }

    @Override
    public void close() {
      items.forEach(Temporaries.Item::release);
      items.clear();
      missing.clear();
    }

    private void add(Temporaries.Item item) {
      if (items.add(item)) {
        item.keep();
        if (item.want(borrower)) {
          missing.add(item);
        }
      }
    }
  }

  /** Inputs that have changed, and whose item has not been examined yet. */
  private record Unexamined(String key) {}

  private final String step;
  private final PipelineState pipeline;
  private final NeededSteps needs;

  /** The temporary steps in {@code from}, by what the names of their outputs start with. */
  private final Map<String, Temporaries> sources = new HashMap<>();

  private final Map<Temporaries, Long> heardOf = new HashMap<>();
  private final Map<Temporaries, Long> reported = new HashMap<>();
  private final Map<Object, Set<Temporaries.Item>> kept = new HashMap<>();
  private final Settings job;
  private int active;

  Loans(Step own, PipelineState pipeline, NeededSteps needs) {
    this.pipeline = pipeline;
    this.needs = needs;
    step = own.name();
    job = own.settings();
    for (String name : own.from()) {
      Temporaries source = pipeline.of(name).temporaries();
      if (source != null) {
        sources.put(own.from().size() == 1 ? "" : name + "/", source);
      }
    }
  }

  /** Whether the pipeline has any temporary step. */
  public boolean areInUse() {
    return !pipeline.temporaries().isEmpty();
  }

  public int temporarySources() {
    return sources.size();
  }

  /** Begins a loan for the item with this key, or with "" for the whole step. */
  public Loan borrow(String key) {
    String whole = step.isEmpty() ? "after" : "the step " + step;
    return new Loan(key.isEmpty() ? whole : ItemKey.show(key) + " of " + whole);
  }

  /** Asks for all that these items would borrow, for a plan. */
  public void askFor(List<DueItem> items, JobDependencies dependencies) throws IOException {
    List<DueItem> toRun =
        items.stream()
            .filter(
                item -> !item.deferred() && (item.waitsFor() == null || !item.waitsFor().isFinal()))
            .toList();
    for (DueItem item : toRun) {
      borrow(item.key()).addItem(item, dependencies);
    }
    if (!toRun.isEmpty()) {
      borrow("").addCommon(dependencies);
    }
  }

  /** Whether a cause names an item whose outputs had been removed. */
  public boolean isOfRemoved(Upstream cause) {
    return !cause.isFinal()
        && removedItem(cause) != null
        && !pipeline.of(cause.step()).isExpected(cause.key());
  }

  /** Whether a step that this one reads by name has had any output missing since this time. */
  public boolean lacksAnyReadByName(long since) {
    return pipeline.temporaries().stream()
        .anyMatch(
            lender ->
                lender.isReadByName(step)
                    && lender.lacked("", OtherSteps.Extent.TREE, since) != null);
  }

  /** The same input, with each temporary file in one of its versions. */
  public Input inVersion(Input input, Function<TemporaryOutputs.Versions, Output> version) {
    return input.withListed(
        file -> {
          String prefix = prefixOf(file.name());
          Temporaries source = sources.get(prefix);
          TemporaryOutputs.Versions both =
              source == null ? null : source.versionsOf(file.name().substring(prefix.length()));
          return both == null || both.made().link()
              ? file
              : ListedFile.of(version.apply(both)).named(file.name());
        });
  }

  /** Keeps the input of an item on disk, as far as it is there or comes to be. */
  public void keepInput(DueItem item) {
    if (!sources.isEmpty()) {
      keep(item.key(), itemsOf(item.input()));
    }
  }

  /** Keeps for good what the links among these outputs lead to. */
  public void keepTargets(Entry entry, Destination destination) {
    for (Output output : entry.outputs()) {
      List<PipelineState.Place> places =
          output.link()
              ? needs.temporaryPlaces(Names.whole(destination.locate(output.name())))
              : List.of();
      for (PipelineState.Place place : places) {
        List<Temporaries.Item> targets =
            place.temporaries().itemsAt(place.name(), OtherSteps.Extent.TREE);
        keep(this, targets);
        targets.forEach(
            target -> target.want("the link " + output.name() + " of the step " + step));
      }
    }
  }

  /** Says that an item needs its input no longer. */
  public void release(String key) {
    releaseOf(key);
  }

  /**
   * Says that a whole survey has found only these items, and those with these keys, to be
   * unfinished.
   */
  public void keepOnly(Survey survey, Set<String> undone) {
    List<DueItem> due = new ArrayList<>(survey.due());
    if (job.canBeTried()) {
      survey.doubted().forEach(item -> due.add(item.asDue()));
    }
    due.forEach(this::keepInput);
    Set<String> keys = new HashSet<>(undone);
    due.forEach(item -> keys.add(item.key()));
    List.copyOf(kept.keySet()).stream()
        .filter(
            keeper -> !keeper.equals(this) && !(keeper instanceof String key && keys.contains(key)))
        .forEach(this::releaseOf);
  }

  /** Says that the inputs which have changed for these items are kept by them now, if need be. */
  public void releaseExamined(Set<String> keys) {
    if (!sources.isEmpty()) {
      keys.forEach(key -> releaseOf(new Unexamined(ItemKey.withoutEach(key))));
    }
  }

  /** Notes how many items are running or about to. */
  public void noteActive(int count) {
    active = count;
    reported.forEach(
        (source, heard) -> source.noteProgress(step, heard, job.itemsAtOnce() - count));
  }

  /** Tells the temporary steps that this one keeps all that it needs of what it has heard of. */
  public void report() {
    sources.values().forEach(source -> reported.put(source, heardOf.getOrDefault(source, 0L)));
    noteActive(active);
  }

  /**
   * Has all outputs made that the step reads by name. They then stay until it has ended. Returns
   * why that cannot be done, or null.
   */
  public @Nullable Upstream gatherAll(Cancellation.Task meanwhile)
      throws IOException, InterruptedException {
    try (Loan all = borrow("").addAllReadByName()) {
      while (!all.isReady() && all.refusal() == null) {
        meanwhile.run();
      }
      return all.refusal();
    }
  }

  /**
   * Says that the step has ended, unless that has been said. The inputs of its unfinished items
   * stay on disk. If it stopped or had a fault it may not know those, so all stay.
   */
  public void end(Summary counts, boolean wasStopped) {
    boolean sawAllItems =
        !wasStopped && counts.problems().size() == (counts.after() == AfterStatus.FAILED ? 1 : 0);
    boolean isFinished =
        counts.ok()
            && counts.deferred() + counts.blocked() == 0
            && counts.after() != AfterStatus.WAITING;
    pipeline.temporaries().forEach(lender -> lender.noteEnd(step, sawAllItems, isFinished));
  }

  void noteHeard(StepOutputs.News news) {
    Temporaries source = news.step().temporaries();
    if (source != null) {
      heardOf.merge(source, news.isLast ? Long.MAX_VALUE : news.made, Math::max);
    }
  }

  /** Keeps a file that has changed until the item with this key has been examined. */
  void keepChanged(String key, String file) {
    if (!sources.isEmpty()) {
      keep(new Unexamined(key), itemsOf(file));
    }
  }

  private void keep(Object keeper, List<Temporaries.Item> items) {
    Set<Temporaries.Item> own = kept.computeIfAbsent(keeper, _ -> new HashSet<>());
    items.stream().filter(own::add).forEach(Temporaries.Item::keep);
  }

  private void releaseOf(Object keeper) {
    requireNonNullElse(kept.remove(keeper), Set.<Temporaries.Item>of())
        .forEach(Temporaries.Item::release);
  }

  private List<Temporaries.Item> itemsOf(Input input) {
    List<Temporaries.Item> items = new ArrayList<>();
    for (Input each : input.inputs()) {
      for (Input.Member member : sources.isEmpty() ? List.<Input.Member>of() : each.allMembers()) {
        items.addAll(itemsOf(requireNonNull(member.listed()).name()));
      }
    }
    return items;
  }

  private List<Temporaries.Item> itemsOf(String file) {
    String prefix = prefixOf(file);
    Temporaries source = sources.get(prefix);
    return source == null
        ? List.of()
        : source.itemsAt(file.substring(prefix.length()), OtherSteps.Extent.FILE);
  }

  private String prefixOf(String file) {
    return sources.containsKey("") ? "" : file.substring(0, file.indexOf('/') + 1);
  }

  private Temporaries.@Nullable Item removedItem(Upstream cause) {
    Temporaries lender = cause.step().isEmpty() ? null : pipeline.of(cause.step()).temporaries();
    return lender == null ? null : lender.ifRemoved(cause.key());
  }
}
