package dev.stet.inspect.tune;

import dev.stet.job.Check;
import dev.stet.report.Tuning.Speed;
import java.time.Duration;

/**
 * The seconds that a run with nothing to do would take, from what was measured.
 *
 * @param walk the seconds to list and stamp all inputs and outputs at the speed {@code walked}
 * @param warmUp the seconds that a new process loses until its hashing is compiled
 * @param auditPeriod zero for no audit
 */
record Forecast(
    InputTotals totals, double walk, Speed walked, double warmUp, Duration auditPeriod) {
  /** The seconds to start stet and open the state, when both must come from the disk. */
  private static final double COLD_START = 0.17;

  private static final double CACHED_START = 0.13;

  /** The seconds for a whole run from a cold cache. */
  double night(Check check, Speed speed) {
    return COLD_START + afterStart(check, speed, speed);
  }

  /** The seconds for a whole run whose {@code reads} come from the page cache. */
  double cachedNight(Check check, Speed speed, Speed reads) {
    return CACHED_START + afterStart(check, speed, reads);
  }

  private double afterStart(Check check, Speed speed, Speed reads) {
    double slowdown =
        secondsToStamp(walked) == 0 ? 1 : secondsToStamp(speed) / secondsToStamp(walked);
    return walk * slowdown + (check == Check.HASH ? reading(reads) : audit(check, reads));
  }

  /** The seconds that the audit takes each day. */
  double audit(Check check, Speed reads) {
    return check == Check.HASH || auditPeriod.isZero()
        ? 0
        : reading(reads)
            * Math.min(1, (double) Duration.ofDays(1).toMillis() / (double) auditPeriod.toMillis());
  }

  /** The seconds to list and stamp one input. */
  static double secondsToStamp(Speed speed) {
    return seconds(1, speed.names()) + seconds(1, speed.stamps());
  }

  private double reading(Speed speed) {
    return warmUp
        + seconds(totals.smallInputs(), speed.smallInputs())
        + seconds(totals.largeBytes(), speed.bytes());
  }

  private static double seconds(double amount, double rate) {
    return rate == 0 ? 0 : amount / rate;
  }
}
