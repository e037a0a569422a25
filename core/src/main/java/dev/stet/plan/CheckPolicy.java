package dev.stet.plan;

import dev.stet.dependency.Change;
import dev.stet.job.Check;
import dev.stet.job.Runner;
import dev.stet.manifest.Entry;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import org.jspecify.annotations.Nullable;

/**
 * The settings that say how closely recorded inputs and their outputs are examined.
 *
 * @param auditMillis 0 for no audit
 * @param now when the operation began, in milliseconds
 * @param fetchesOnce whether an input that a check would have to fetch is compared by its attempt
 *     instead
 */
public record CheckPolicy(
    Check check,
    long auditMillis,
    boolean checkOutputs,
    boolean optionalOutput,
    boolean temporary,
    long now,
    boolean fetchesOnce,
    boolean canTry,
    RunOptions options) {
  /**
   * Whether an item with this doubt is listed with those that need work. Only a trial can learn.
   */
  boolean takesAsDue(Change doubt) {
    return options.doubts() == RunOptions.OnDoubt.TRIED_ON_REQUEST
        || (options.doubts() == RunOptions.OnDoubt.ADOPTED && !(canTry && doubt.isUnlearned()));
  }

  /** What a due item's input holds, if that is known without another read. Otherwise it is null. */
  public @Nullable Reading trustedReading(DueItem item) {
    Entry.Made made = item.entry().made();
    if (item.reading() != null || made == null) {
      return item.reading();
    }
    return Verdicts.isOfInput(item.reason())
            || Verdicts.mustRead(made.reading(), item.input().stamp(), this)
        ? null
        : made.reading();
  }

  public static CheckPolicy of(Settings job, Source source, RunOptions options, boolean applying) {
    boolean exact = source.hasExactStamps();
    return new CheckPolicy(
        options.readAll() ? Check.HASH : exact ? Check.STAT : job.get(Keys.CHECK),
        exact ? 0 : job.get(Keys.AUDIT).toMillis(),
        options.readAll() || job.get(Keys.CHECK_OUTPUTS),
        job.get(Keys.OPTIONAL_OUTPUT),
        job.get(Keys.TEMPORARY),
        job.clock().millis(),
        applying && job.get(Keys.RUNNER) == Runner.LOCAL,
        job.canBeTried(),
        options);
  }
}
