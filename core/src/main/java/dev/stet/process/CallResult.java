package dev.stet.process;

import dev.stet.report.Failure;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How running one item went.
 *
 * @param error null if it went well
 * @param command spells out the command, which only a failure needs
 * @param facts a JSON object, or empty
 * @param reads the paths that it reported
 */
public record CallResult(
    @Nullable String error,
    Supplier<String> command,
    String log,
    String facts,
    List<String> reads) {
  static CallResult failed(String error, String log) {
    return new CallResult(error, () -> "", log, "", List.of());
  }

  /** A failure that shows this run's command and log. */
  public Failure failure(String why) {
    return new Failure(why, command.get(), log);
  }
}
