package dev.stet.plan;

import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Input;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The settings that keep a command from an input that is still arriving, or is empty. */
public record InputRules(Duration settle, boolean allowEmpty, InstantSource clock) {
  public static final String ARRIVING = "it may still be arriving";

  public static InputRules of(Settings job) {
    if (!job.readsFiles()) {
      return new InputRules(job.get(Keys.SETTLE), true, job.clock());
    }
    // What an earlier step has published is whole, even if it is empty or new.
    return job.get(Keys.FROM).isEmpty()
        ? new InputRules(job.get(Keys.SETTLE), job.get(Keys.ALLOW_EMPTY), job.clock())
        : new InputRules(Duration.ZERO, true, job.clock());
  }

  /**
   * The distance counts in both directions, so that a date far ahead does not defer an input for
   * years.
   */
  public boolean isSettling(Input input) {
    return Math.abs(clock.millis() - TimeUnit.NANOSECONDS.toMillis(input.modified()))
        < settle.toMillis();
  }

  /** Why no command may run on the input, or null if one may. */
  public @Nullable String refusal(Input input) {
    if (input.problem() != null) {
      return input.problem();
    }
    for (Input member : input.group()) {
      String refusal = refusal(member);
      if (refusal != null) {
        return "its member " + member.path() + ": " + refusal;
      }
    }
    return input.isEmpty() && !allowEmpty
        ? "the input is empty. Did a download or an export fail? To process empty inputs, set allow-empty."
        : null;
  }
}
