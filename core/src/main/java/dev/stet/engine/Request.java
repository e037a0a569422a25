package dev.stet.engine;

import dev.stet.plan.RunOptions;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one operation is to do with every step.
 *
 * @param handWritten the manifest that {@code adopt} goes by, if it has one
 */
public record Request(
    Purpose purpose, RunOptions options, @Nullable Path handWritten, TrialRequest trial) {
  /**
   * What {@code try} is asked for.
   *
   * @param count how many items of a step to try, unless {@code paths} names them
   */
  public record TrialRequest(List<Path> paths, int count) {
    public static final TrialRequest NONE = new TrialRequest(List.of(), 0);
  }

  public enum Purpose {
    PLAN,
    APPLY,
    VERIFY,
    REPAIR,
    ADOPT,
    TRY
  }

  public Request(Purpose purpose, RunOptions options) {
    this(purpose, options, null, TrialRequest.NONE);
  }

  /** Whether it needs the lock. */
  public boolean writes() {
    return purpose != Purpose.PLAN && purpose != Purpose.VERIFY;
  }

  /** Whether damaged state is set aside, or without the lock reads as empty. */
  boolean salvages() {
    return options.force() || purpose == Purpose.ADOPT;
  }

  boolean isGuarded() {
    return purpose == Purpose.PLAN || purpose == Purpose.APPLY;
  }

  /** Whether a step goes by the work that other steps have to do, or only by their records. */
  boolean followsWork() {
    return isGuarded() || purpose == Purpose.ADOPT;
  }
}
