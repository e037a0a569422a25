package dev.stet.execute.slurm;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.manifest.Unpacker;
import dev.stet.process.Deadline;
import dev.stet.recipe.Environment;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Items that go to Slurm as the tasks of a job array. Results come through files, and the
 * controller is asked only to learn of tasks that will send no more. One thread uses it, and needs
 * the lock.
 */
final class JobArray<T> implements AutoCloseable {
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);
  private static final Duration FIRST_POLLS = Duration.ofSeconds(3);
  private static final Duration LATER_POLLS = Duration.ofSeconds(30);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(15);
  private static final Duration DYING = Duration.ofSeconds(10);

  /** What sbatch says for every limit of an association or a QOS. */
  private static final String POLICY = "violates accounting/QOS policy";

  /** The name of a limit of another kind, which sbatch prints on the line before, if at all. */
  private static final Pattern OTHER_LIMIT =
      Pattern.compile("(?m)error: (?!\\w*Submit)(?:Assoc|QOS|Max)\\w+\\s*$");

  /** Is told what becomes of each item: one result, or else that it is unfinished. */
  interface TaskListener<T> {
    void result(T item, Unpacker result) throws IOException, InterruptedException;

    /** {@code started} says whether the item's task ever began to run. */
    void unfinished(T item, Failure failure, boolean started);

    void warning(String message);

    default void running(T item, boolean now) {}
  }

  private final Settings job;
  private final TaskListener<T> listener;
  private final Submission submission;
  private final List<QueuedTask<T>> tasks = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();
  private final long began = System.nanoTime();
  private Deadline nextPoll = Deadline.after(FIRST_POLLS);
  private Deadline silence = Deadline.after(LONGEST_SILENCE);
  private Duration pause = SHORTEST_PAUSE;

  private long submittedAt;

  /** Whether the waiting tasks are to be cancelled, and Slurm has not confirmed that yet. */
  private boolean withdrawing;

  /** The flags for what each task needs. */
  private List<String> resources = List.of();

  /** The size of array to try next; 0 until a limit on submitted jobs has been met. */
  private int size;

  JobArray(Settings job, TaskListener<T> listener) throws IOException {
    this.job = job;
    this.listener = listener;
    submission = Submission.record(job);
  }

  /**
   * Divides the items among tasks, and submits those.
   *
   * @param millis about how long an item will take
   * @param terms null to have the inputs only read
   */
  void submit(
      List<T> items,
      Function<T, Input> input,
      ToLongFunction<T> millis,
      TaskOrder.@Nullable Terms terms)
      throws IOException, InterruptedException {
    int mostTasks;
    try {
      mostTasks = Controller.mostTasks();
    } catch (IOException e) {
      throw refused("Slurm cannot be reached", e, "Fix that, or run with runner = \"local\".");
    }
    resources = terms == null ? List.of() : resourcesOf(job);
    Spool spool = submission.spool();
    Files.createDirectories(spool.folder());
    Duration aim = TaskShares.aim(flagsOf(job));
    List<QueuedTask<T>> prepared = new ArrayList<>();
    for (List<T> share : TaskShares.of(items, millis, job.get(Keys.JOBS), aim, mostTasks)) {
      TaskOrder order = new TaskOrder(job, share.stream().map(input).toList(), terms);
      spool.prepare(prepared.size(), order.pack());
      prepared.add(new QueuedTask<>(spool, prepared.size(), share, listener));
    }
    Files.write(spool.script(), Names.bytes(TaskScript.of(spool.folder())));
    // From here on tasks may exist, even if sbatch fails: its answer may be all that was lost.
    tasks.addAll(prepared);
    submittedAt = job.clock().millis();
    try {
      submitWhatFits();
    } catch (IOException e) {
      throw refused("Slurm refused the tasks", e, "Check slurm-args.");
    }
  }

  /** The job's own flags, after two defaults that sbatch would take from its variables. */
  private static List<String> flagsOf(Settings job) {
    Map<String, String> variables = Environment.inherited();
    List<String> flags = new ArrayList<>();
    flags.add("--output=" + variables.getOrDefault("SBATCH_OUTPUT", "/dev/null"));
    if (variables.containsKey("SBATCH_TIMELIMIT")) {
      flags.add("--time=" + variables.get("SBATCH_TIMELIMIT"));
    }
    flags.addAll(job.get(Keys.SLURM_ARGS));
    return flags;
  }

  private static List<String> resourcesOf(Settings job) {
    List<String> flags = new ArrayList<>();
    job.get(Keys.CPUS).ifPresent(cpus -> flags.add("--cpus-per-task=" + cpus));
    job.get(Keys.MEMORY)
        .ifPresent(bytes -> flags.add("--mem=" + Math.ceilDiv(bytes, 1 << 20) + "M"));
    return flags;
  }

  /** Returns a time before any task began, in milliseconds. */
  long submittedAt() {
    return submittedAt;
  }

  boolean isOver() {
    return tasks.stream().allMatch(QueuedTask::isOver);
  }

  /** Tells the listener what has come, and asks the controller if it is time to. */
  void poll() throws IOException, InterruptedException {
    boolean ask = nextPoll.isOver();
    if (ask) {
      askController();
    }
    long start = System.nanoTime();
    // Slurm starts tasks in order as a rule, so most of those that wait need no look each time.
    long window = ask ? Long.MAX_VALUE : job.get(Keys.JOBS);
    for (QueuedTask<T> task : tasks) {
      if (!task.isOver() && (window-- > 0 || task.isStarted()) && task.read()) {
        silence = Deadline.after(LONGEST_SILENCE);
      }
    }
    long nanos = System.nanoTime() - start;
    pause = Duration.ofNanos(Math.clamp(nanos, SHORTEST_PAUSE.toNanos(), FIRST_POLLS.toNanos()));
  }

  /** Waits between two polls, longer if the file system is slow. */
  void pause() throws InterruptedException {
    Thread.sleep(pause);
  }

  /** Takes in what has come, without asking the controller. */
  void drain() throws IOException, InterruptedException {
    for (QueuedTask<T> task : tasks) {
      if (!task.isOver()) {
        task.read();
      }
    }
  }

  /** Takes back the tasks that have not started. */
  void withdrawPending() throws InterruptedException {
    giveUpUnsubmitted("was not submitted in time");
    withdrawing = true;
    try {
      Controller.cancelPending(submission.name());
      withdrawing = false;
      nextPoll = Deadline.after(Duration.ZERO);
    } catch (IOException e) {
      warnOnce("Slurm's waiting tasks could not be cancelled yet: " + Causes.of(e));
    }
  }

  private void askController() throws InterruptedException {
    if (withdrawing) {
      withdrawPending();
    }
    try {
      update(Controller.statuses(submission.name()));
      silence = Deadline.after(LONGEST_SILENCE);
      submitMore();
    } catch (IOException e) {
      warnOnce("the state of Slurm's tasks is not known, and is asked for again: " + Causes.of(e));
      if (silence.isOver()) {
        tasks.forEach(task -> task.giveUp("cannot be traced: " + Causes.of(e), Duration.ZERO));
      }
    }
    long tenth = (System.nanoTime() - began) / 10;
    nextPoll =
        Deadline.after(
            Duration.ofNanos(Math.clamp(tenth, FIRST_POLLS.toNanos(), LATER_POLLS.toNanos())));
  }

  private void update(List<TaskStatus> listed) {
    Map<Integer, TaskStatus> statuses = new HashMap<>();
    listed.forEach(status -> statuses.put(status.task(), status));
    boolean oneHasRun =
        tasks.stream().anyMatch(QueuedTask::isStarted)
            || listed.stream().anyMatch(status -> !status.node().isEmpty());
    for (QueuedTask<T> task : tasks.stream().filter(QueuedTask::isInQueue).toList()) {
      TaskStatus status = statuses.getOrDefault(task.index(), statuses.get(TaskStatus.REST));
      task.update(status);
      if (status != null && task.isStuck()) {
        giveUpUnsubmitted("was not submitted, since an earlier one " + status.describe());
      } else if (status != null && status.isHeldUp(oneHasRun)) {
        warnOnce("Slurm job " + task.arrayId() + " is waiting: " + status.holdUp());
      }
    }
  }

  /** A failed sbatch is not tried again: it may have made the tasks, which would then run twice. */
  private void submitMore() throws InterruptedException {
    try {
      submitWhatFits();
    } catch (IOException e) {
      giveUpUnsubmitted("was refused: " + Causes.of(e));
    }
  }

  /**
   * Submits as many of the waiting tasks as there is room for, in their order.
   *
   * <p>Limits such as MaxSubmitJobs belong to associations and QOS, and count each task of an array
   * with the other jobs of a user or an account. Only the controller knows the sum. So all tasks
   * are first offered as one array. If a limit refuses that, they go in as smaller arrays whenever
   * there is room. An array's cap on running tasks holds for it alone, so then at most {@code jobs}
   * tasks are in the queue.
   *
   * @throws IOException if sbatch fails for another reason, or if no room can be expected
   */
  private void submitWhatFits() throws IOException, InterruptedException {
    int jobs = job.get(Keys.JOBS);
    List<QueuedTask<T>> waiting = tasks.stream().filter(QueuedTask::isToBeSubmitted).toList();
    int queued = (int) tasks.stream().filter(QueuedTask::isInQueue).count();
    boolean lastTry = false;
    while (!waiting.isEmpty() && (size == 0 || queued < jobs)) {
      int count =
          size == 0 ? waiting.size() : Math.min(waiting.size(), Math.min(size, jobs - queued));
      try {
        sbatch(waiting.subList(0, count));
        waiting = waiting.subList(count, waiting.size());
        queued += count;
        size = Math.min(2 * size, jobs);
      } catch (IOException e) {
        if (!isSubmitLimit(Causes.of(e)) || (lastTry && queued == 0)) {
          throw e;
        }
        size = count > jobs ? jobs : Math.ceilDiv(count, 2);
        if (count == 1 && (queued > 0 || waitsForOtherJobs(e))) {
          return;
        }
        // The job that filled the limit may have ended just now.
        lastTry = count == 1;
      }
    }
  }

  static boolean isSubmitLimit(String refusal) {
    return refusal.contains(POLICY) && !OTHER_LIMIT.matcher(refusal).find();
  }

  private void sbatch(List<QueuedTask<T>> some) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of("--export=ALL", "--no-requeue"));
    words.addAll(flagsOf(job));
    // Of two such flags, sbatch heeds the later one.
    words.addAll(resources);
    words.add("--job-name=" + submission.name());
    String range = some.getFirst().index() + "-" + some.getLast().index();
    words.add("--array=" + range + "%" + job.get(Keys.JOBS));
    words.add(Names.whole(submission.spool().script()));
    String id = Controller.submit(words, TaskOrder.variables(job), job.directory());
    some.forEach(task -> task.submitted(id));
  }

  private boolean waitsForOtherJobs(IOException refusal) throws IOException, InterruptedException {
    // Any task of this run that still waits has been given up, and only takes room.
    Controller.cancelPending(submission.name());
    List<String> others = Controller.namesOfOwnJobs();
    if (others.stream().anyMatch(other -> !other.equals(submission.name()))) {
      warnOnce(
          "Slurm takes no more jobs from you, so the tasks wait until one of your other jobs ends:\n"
              + Causes.of(refusal));
    }
    return !others.isEmpty();
  }

  private void giveUpUnsubmitted(String reason) {
    tasks.stream()
        .filter(QueuedTask::isToBeSubmitted)
        .forEach(task -> task.giveUp(reason, Duration.ZERO));
  }

  private void warnOnce(String message) {
    if (warned.add(message)) {
      listener.warning(message);
    }
  }

  /** Cancels what is left. If that is not seen to work, the record stays for the next run. */
  @Override
  public void close() throws IOException {
    boolean interrupted = Thread.interrupted();
    tasks.forEach(task -> task.showRunning(null));
    try {
      if (tasks.stream().allMatch(QueuedTask::isFinished) || cancel()) {
        submission.forget();
      }
    } catch (InterruptedException _) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean cancel() throws InterruptedException {
    try {
      return Controller.cancel(submission.name(), DYING).isEmpty();
    } catch (IOException e) {
      listener.warning(
          "the Slurm tasks named "
              + submission.name()
              + " could not be cancelled, so the next run will do that: "
              + Causes.of(e));
      return false;
    }
  }

  private static StetException refused(String what, IOException cause, String wayOn) {
    return new StetException(
        cause instanceof Controller.Missing
            ? StetException.Kind.INVALID_JOB
            : StetException.Kind.CANNOT_RUN,
        what + ":\n" + Causes.of(cause) + "\n" + wayOn,
        cause);
  }
}
