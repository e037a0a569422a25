package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Coverage;
import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.job.Runner;
import dev.stet.plan.BulkReader;
import dev.stet.plan.DueItem;
import dev.stet.process.Deadline;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.Loans;
import dev.stet.steps.Temporaries;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.TemporaryOutputs;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands before the executor of each step in a pipeline that has temporary outputs. An item passes
 * once all that it reads is on disk. An item of a temporary step also waits until the later steps
 * have caught up, so that few outputs are on disk at a time.
 */
final class Gate implements Executor.Attempts {
  /** While it holds items back, it looks this often whether they may pass. */
  private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /**
   * What a gate needs of its step.
   *
   * @param pace null unless the step's outputs are removed as it goes
   * @param isRemake whether a later step waits for the item with this key
   */
  record Context(
      Settings job,
      Loans loans,
      @Nullable Temporaries pace,
      Predicate<String> isRemake,
      Consumer<String> warn) {}

  /** An executor whose attempts pass through a gate. */
  record Gated(
      Executor inner,
      Context step,
      JobDependencies dependencies,
      Source source,
      Destination destination)
      implements Executor {
    @Override
    public Attempts start(Workload work) {
      Gate gate = new Gate(this, work);
      gate.offer(work.items());
      return gate;
    }

    @Override
    public @Nullable BulkReader bulkReader() {
      return inner.bulkReader();
    }
  }

  private record Queued(String group, DueItem item) {}

  /** An item with its loan. */
  private static final class Borrower {
    final DueItem item;
    final Loans.Loan loan;

    /** Whether outputs are made for it or by it, which then lie on disk for its sake. */
    final boolean takesRoom;

    boolean hasLacked;
    long began;

    /** The item as later steps knew its input when it was started. */
    DueItem known;

    Borrower(DueItem item, Loans.Loan loan, boolean takesRoom) {
      this.item = item;
      known = item;
      this.loan = loan;
      this.takesRoom = takesRoom;
    }
  }

  private final Gated gated;
  private final Executor.Workload work;
  private final Settings job;
  private final Loans loans;
  private final JobDependencies dependencies;
  private final Queue<DueItem> remakes = new ArrayDeque<>();
  private final Queue<Queued> queue;
  private final List<Borrower> borrowing = new ArrayList<>();
  private final Map<String, Borrower> running = new HashMap<>();
  private final List<Outcome> outcomes = new ArrayList<>();

  /** What every item reads. */
  private final Loans.Loan common;

  private Executor.@Nullable Attempts inner;
  private int takingRoom;
  private boolean hasCommon;
  private boolean commonWasMissing;
  private boolean stopped;

  private Gate(Gated gated, Executor.Workload work) {
    this.gated = gated;
    this.work = work;
    job = gated.step.job;
    loans = gated.step.loans;
    dependencies = gated.dependencies;
    common = loans.borrow("");
    queue =
        new PriorityQueue<>(
            Comparator.comparing(Queued::group)
                .thenComparing(Queued::item, work.durations().longestFirst()));
  }

  @Override
  public boolean offer(List<DueItem> items) {
    Temporaries pace = gated.step.pace;
    for (DueItem item : stopped ? List.<DueItem>of() : items) {
      if (gated.step.isRemake.test(item.key())) {
        remakes.add(item);
      } else {
        queue.add(
            new Queued(
                pace == null ? "" : pace.groupOf(gated.destination.mainOutput(item.key())), item));
      }
    }
    noteActive();
    return !stopped;
  }

  @Override
  public List<Outcome> take(long nanos) throws InterruptedException {
    Deadline patience = Deadline.after(Duration.ofNanos(nanos));
    do {
      if (!stopped) {
        admit();
        pass();
      }
      long wait =
          Math.clamp(
              patience.nanosLeft(),
              1,
              !outcomes.isEmpty() ? 1 : holdsAny() ? LOOK_NANOS : Long.MAX_VALUE);
      if (inner != null) {
        inner.take(wait).forEach(this::sort);
      } else if (holdsAny()) {
        TimeUnit.NANOSECONDS.sleep(wait);
      }
      if (inner == null && !holdsAny()) {
        stop();
        running.values().forEach(borrower -> borrower.loan.close());
        running.clear();
        common.close();
        outcomes.add(new Outcome.End());
      }
      noteActive();
    } while (outcomes.isEmpty() && !patience.isOver());
    List<Outcome> batch = List.copyOf(outcomes);
    outcomes.clear();
    return batch;
  }

  /** The items that a later step waits for stay. */
  @Override
  public List<DueItem> withdraw() {
    List<DueItem> items = new ArrayList<>(queue.stream().map(Queued::item).toList());
    queue.clear();
    for (DueItem item : inner == null ? List.<DueItem>of() : inner.withdraw()) {
      Borrower borrower = requireNonNull(running.remove(item.key()));
      if (gated.step.isRemake.test(item.key())) {
        borrowing.add(borrower);
      } else {
        items.add(finish(borrower));
      }
    }
    return items;
  }

  @Override
  public void stop() {
    stopped = true;
    remakes.clear();
    queue.clear();
    borrowing.forEach(this::finish);
    borrowing.clear();
    if (inner != null) {
      inner.stop();
    }
  }

  private boolean holdsAny() {
    return remakes.size() + queue.size() + borrowing.size() > 0;
  }

  private void noteActive() {
    loans.noteActive(remakes.size() + queue.size() + borrowing.size() + running.size());
  }

  /** Starts the loans of as many items as there is room for. */
  private void admit() {
    if (work.maxTime().isOver()) {
      Stream.of(
              remakes.stream(),
              queue.stream().map(Queued::item),
              borrowing.stream().map(this::finish))
          .flatMap(items -> items)
          .forEach(item -> outcomes.add(Outcome.Deferred.byMaxTime(item)));
      Stream.of(remakes, queue, borrowing).forEach(Collection::clear);
    }
    // A worker or an array is started once, so it needs all its inputs together.
    boolean flows = job.takesItemsAsTheyCome();
    long most = flows ? 2L * job.itemsAtOnce() : Long.MAX_VALUE;
    int batch = Math.min(job.get(Keys.BATCH).orElse(1), job.itemsAtOnce());
    if (most - takingRoom >= Math.min(batch, remakes.size())) {
      while (takingRoom < most && !remakes.isEmpty()) {
        borrow(remakes.remove(), true);
      }
    }
    Temporaries pace = flows ? gated.step.pace : null;
    most = pace == null ? most : Math.min(most, job.itemsAtOnce() + pace.room());
    if (remakes.isEmpty() && most - takingRoom >= Math.min(batch, queue.size())) {
      while (takingRoom < most && !queue.isEmpty()) {
        borrow(queue.remove().item, pace != null);
      }
    }
  }

  private void borrow(DueItem item, boolean makesTemporary) {
    if (!hasCommon) {
      hasCommon = true;
      common.addCommon(dependencies);
    }
    Loans.Loan loan = loans.borrow(item.key());
    try {
      loan.addItem(item, dependencies);
    } catch (IOException e) {
      loan.close();
      outcomes.add(Outcome.Failed.by(item, "cannot read", e));
      return;
    }
    Borrower borrower = new Borrower(item, loan, makesTemporary || !loan.isReady());
    takingRoom += borrower.takesRoom ? 1 : 0;
    borrowing.add(borrower);
  }

  /** Hands the items whose loans are ready to the executor. */
  private void pass() {
    List<Borrower> ready = new ArrayList<>();
    List<Borrower> rest = new ArrayList<>();
    commonWasMissing |= !common.isReady();
    for (Borrower borrower : borrowing) {
      Upstream refusal = common.isReady() ? borrower.loan.refusal() : common.refusal();
      if (refusal != null) {
        outcomes.add(new Outcome.Waiting(finish(borrower), refusal));
      } else {
        (common.isReady() && borrower.loan.isReady() ? ready : rest).add(borrower);
      }
    }
    int enough = job.takesItemsAsTheyCome() ? job.get(Keys.BATCH).orElse(1) : Integer.MAX_VALUE;
    if (ready.isEmpty() || (ready.size() < enough && !rest.isEmpty()) || !start(ready)) {
      rest.addAll(ready);
    }
    borrowing.clear();
    borrowing.addAll(rest);
  }

  private boolean start(List<Borrower> ready) {
    if (commonWasMissing) {
      // A file of the recipe that was made again must not look as if it was touched under a
      // command.
      commonWasMissing = false;
      try {
        dependencies.recipeFiles().check();
      } catch (RecipeDependencies.Changed | IOException _) {
        // The executor meets the same, and reports it.
      }
    }
    ready.forEach(
        borrower -> borrower.known = inVersion(borrower.item, TemporaryOutputs.Versions::known));
    List<DueItem> items =
        ready.stream()
            .map(borrower -> inVersion(borrower.item, TemporaryOutputs.Versions::made))
            .toList();
    long now = System.nanoTime();
    if (inner == null) {
      inner = gated.inner.start(work.with(items));
    } else if (!inner.offer(items)) {
      return false;
    }
    for (Borrower borrower : ready) {
      borrower.began = now;
      running.put(borrower.item.key(), borrower);
    }
    return true;
  }

  private void sort(Outcome outcome) {
    switch (outcome) {
      case Outcome.End _ -> inner = null;
      case Outcome.Made made -> sortMade(made, requireNonNull(running.remove(made.item().key())));
      case Outcome.Waiting(DueItem item, Upstream cause) ->
          sortEarly(requireNonNull(running.remove(item.key())), cause);
      case Outcome.OfItem other -> end(other.item(), outcome);
      case Outcome.Unchanged same -> end(same.item(), outcome);
      default -> outcomes.add(outcome);
    }
  }

  private void end(DueItem item, Outcome outcome) {
    finish(requireNonNull(running.remove(item.key())));
    outcomes.add(outcome);
  }

  /** A result is recorded with its input as later steps know that, whatever bytes it was given. */
  private void sortMade(Outcome.Made made, Borrower borrower) {
    // A node knows nothing of other steps.
    Upstream cause =
        job.get(Keys.RUNNER) == Runner.SLURM
            ? dependencies.lacked(made.dependencies(), borrower.began)
            : null;
    if (cause != null) {
      sortEarly(borrower, cause);
      return;
    }
    if (made.dependencies().coverage() == Coverage.FAILED
        && loans.lacksAnyReadByName(borrower.began)) {
      common.addAllReadByName();
      again(borrower);
      return;
    }
    DueItem item = borrower.known;
    finish(borrower);
    try {
      Reading reading =
          loans.temporarySources() == 0 ? made.reading() : gated.source.read(item.input(), null);
      outcomes.add(made.with(item, reading));
    } catch (IOException e) {
      outcomes.add(Outcome.Failed.by(item, "cannot read", e));
    }
  }

  /**
   * The command looked for a file that was not there yet, or no longer. If it lacks a second
   * temporary one, it may go on like that for each, so it gets them all.
   */
  private void sortEarly(Borrower borrower, Upstream cause) {
    if (!loans.isOfRemoved(cause)) {
      outcomes.add(new Outcome.Waiting(finish(borrower), cause));
      return;
    }
    if (!job.canBeTried()) {
      gated.step.warn.accept(
          ItemKey.show(borrower.item.key())
              + " runs again, though its command has effects, since "
              + cause.note()
              + ". Name that step in needs.");
    }
    borrower.loan.addLacked(cause);
    if (borrower.hasLacked || !job.canBeTried()) {
      common.addAllReadByName();
    }
    borrower.hasLacked = true;
    again(borrower);
  }

  private void again(Borrower borrower) {
    if (stopped) {
      finish(borrower);
    } else {
      borrowing.add(borrower);
    }
  }

  private DueItem finish(Borrower borrower) {
    borrower.loan.close();
    takingRoom -= borrower.takesRoom ? 1 : 0;
    return borrower.item;
  }

  private DueItem inVersion(DueItem item, Function<TemporaryOutputs.Versions, Output> version) {
    return loans.temporarySources() == 0 ? item : item.with(loans.inVersion(item.input(), version));
  }
}
