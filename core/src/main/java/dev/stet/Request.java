package dev.stet;

import dev.stet.plan.RunOptions;
import dev.stet.steps.Handover;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one operation is to do with every step.
 *
 * @param handWritten the manifest that {@code adopt} goes by, if it has one
 */
record Request(
    Purpose purpose, RunOptions options, @Nullable Path handWritten, TrialRequest trial) {
  /**
   * What {@code try} is asked for.
   *
   * @param count how many items of a step to try, unless {@code paths} names them
   */
  record TrialRequest(List<Path> paths, int count) {
    static final TrialRequest NONE = new TrialRequest(List.of(), 0);
  }

  enum Purpose {
    PLAN,
    APPLY,
    VERIFY,
    REPAIR,
    ADOPT,
    TRY
  }

  Request(Purpose purpose, RunOptions options) {
    this(purpose, options, null, TrialRequest.NONE);
  }

  /** Whether it needs the lock. */
  boolean writes() {
    return purpose != Purpose.PLAN && purpose != Purpose.VERIFY;
  }

  /** Whether damaged state is set aside, or without the lock reads as empty. */
  boolean salvages() {
    return options.force() || purpose == Purpose.ADOPT;
  }

  boolean isGuarded() {
    return purpose == Purpose.PLAN || purpose == Purpose.APPLY;
  }

  /** How a step looks at the steps before it, until they have run. */
  Handover.View firstView() {
    return switch (purpose) {
      case PLAN -> Handover.View.PLANNED;
      case APPLY, ADOPT -> Handover.View.PROVISIONAL;
      case VERIFY, REPAIR, TRY -> Handover.View.RECORDS;
    };
  }
}
