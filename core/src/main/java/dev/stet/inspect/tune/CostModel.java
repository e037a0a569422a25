package dev.stet.inspect.tune;

import dev.stet.job.Check;
import dev.stet.report.Tuning.Speed;
import dev.stet.report.Tuning.Stamps;
import dev.stet.report.Tuning.Trust;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The seconds that a run with nothing to do would take, from what was measured, and the policy that
 * they speak for.
 *
 * @param walk the seconds to list and stamp all inputs and outputs at the speed {@code walked}
 * @param warmUp the seconds that a new process loses until its hashing is compiled
 * @param auditPeriod zero for no audit
 */
record CostModel(
    InputTotals totals, double walk, Speed walked, double warmUp, Duration auditPeriod) {
  /** The recommended policy, the reason for it, and the measured speed whose readers to use. */
  record Advice(Check check, String reason, Speed speed) {}

  /** The seconds to start stet and open the state, when both must come from the disk. */
  private static final double COLD_START = 0.17;

  private static final double CACHED_START = 0.13;

  /** Stale is far worse than slow, so missing nothing is worth this many seconds a night. */
  private static final double SECONDS_WORTH_MISSING_NOTHING = 300;

  /** Samples are noisy, so other readers must save both this share and this many seconds. */
  private static final double CLEAR_SHARE = 0.25;

  private static final double CLEAR_SECONDS = 1;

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

  Advice advise(List<Speed> speeds, Stamps stamps) {
    Check quick = stamps.inodes() == Trust.INVENTED ? Check.MTIME : Check.STAT;
    Speed forHash = readers(Check.HASH, speeds);
    Speed forQuick = readers(quick, speeds);
    double extra = night(Check.HASH, forHash) - night(quick, forQuick);
    if (extra <= SECONDS_WORTH_MISSING_NOTHING) {
      return new Advice(
          Check.HASH, "it misses nothing, and adds less than five minutes to a run", forHash);
    }
    String slow = "hash adds more than five minutes to a run, and ";
    return new Advice(
        quick,
        quick == Check.STAT
            ? slow + "stat notices more than mtime in the same time"
            : slow + "stat would read everything again whenever this mount renumbers its inodes",
        forQuick);
  }

  /** Lists the changes that a policy can miss on a volume with such stamps. */
  static List<String> misses(Check check, Stamps stamps) {
    if (check == Check.HASH) {
      return List.of();
    }
    List<String> misses = new ArrayList<>();
    if (check == Check.MTIME || stamps.ctimes() == Trust.INVENTED) {
      misses.add("an edit that keeps size and mtime");
    } else if (stamps.ctimes() == Trust.UNKNOWN) {
      misses.add("perhaps an edit that keeps size and mtime");
    }
    misses.add("a write through a live mapping");
    misses.add("bit rot");
    return List.copyOf(misses);
  }

  /** The usual readers, or else the fewest that are nearly as fast as the best. */
  private Speed readers(Check check, List<Speed> speeds) {
    double usual = night(check, walked);
    double best = speeds.stream().mapToDouble(each -> night(check, each)).min().orElse(usual);
    if (usual - best < Math.max(CLEAR_SECONDS, CLEAR_SHARE * usual)) {
      return walked;
    }
    return speeds.stream()
        .filter(each -> night(check, each) <= 1.1 * best)
        .min(Comparator.comparingInt(Speed::readers))
        .orElseThrow();
  }
}
