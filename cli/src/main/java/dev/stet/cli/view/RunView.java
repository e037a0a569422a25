package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.report.Failure;
import dev.stet.report.Listener;
import dev.stet.report.Progress;
import dev.stet.report.Summary;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows an operation on a file job as it goes, with a progress bar unless it is quiet. */
public abstract sealed class RunView extends OperationView implements Listener
    permits RunText, RunJson {
  /** What is being shown. */
  public enum RunKind {
    PLAN,
    APPLY,
    VERIFY,
    REPAIR,
    ADOPT,
    TRY
  }

  /** How much is said about what went well. */
  public enum Detail {
    QUIET,
    NORMAL,
    VERBOSE
  }

  final RunKind operation;
  private final ProgressBar bar;
  private volatile @Nullable Progress progress;

  RunView(Console console, RunKind operation, Detail detail) {
    super(console, detail == Detail.QUIET, detail == Detail.VERBOSE);
    this.operation = operation;
    bar = new ProgressBar(console);
  }

  public static RunView of(Console console, RunKind operation, Detail detail, boolean json) {
    return json ? new RunJson(console, operation, detail) : new RunText(console, operation, detail);
  }

  /** How far the operation is, once it has started. Any thread may ask. */
  public Optional<Progress.Moment> moment() {
    return Optional.ofNullable(progress).map(Progress::now);
  }

  @Override
  public void started(String recipe, Progress live) {
    progress = live;
    if (!quiet) {
      bar.start(live);
    }
  }

  @Override
  public void finished(Summary summary) {
    bar.stop();
    showRepeatedFailures();
    for (Failure problem : summary.problems()) {
      console.message("stet: " + problem.error() + Wording.details(problem, "  "));
    }
  }

  /** Ends the view after the operation has returned or, if it is not {@code completed}, thrown. */
  public void end(boolean completed) {
    bar.stop();
  }
}
