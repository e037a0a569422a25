package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.cli.text.TextTable;
import dev.stet.report.Tuning;
import dev.stet.report.Tuning.Policy;
import dev.stet.report.Tuning.Speed;
import dev.stet.report.Tuning.Stamps;
import dev.stet.report.Tuning.Trust;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;

/** What a volume is like, what each policy would cost there, and the lines for the job file. */
public final class TuneView {
  private static final MathContext TWO_DIGITS = new MathContext(2);

  private TuneView() {}

  public static void text(Tuning tuning, Console console) {
    Stamps stamps = tuning.stamps();
    console.line(
        (tuning.counted() ? "" : "estimated from a sample: about ")
            + Amounts.count(tuning.inputs(), "input")
            + ", "
            + Amounts.bytes(tuning.bytes())
            + ", on "
            + stamps.fileSystem());
    console.line(
        "mtimes in steps of %s, ctimes %s, inodes %s"
            .formatted(tick(stamps.tick()), trust(stamps.ctimes()), trust(stamps.inodes())));
    console.line("");
    speeds(tuning).print(console);
    console.line("");
    policies(tuning).print(console);
    console.line("");
    console.line(
        "These times are for a daily run with nothing to do. Folders may have been cached, and then take longer to list at night.");
    if (!tuning.cacheDropped()) {
      console.line("The page cache could not be emptied, so a night's reads may take longer.");
    }
    if (stamps.inodes() != Trust.REAL) {
      console.line("Whenever the mount renumbers its inodes, stat takes as long as hash.");
    }
    console.line("");
    console.line("Use " + Amounts.word(tuning.check()) + ": " + tuning.reason() + ".");
    console.line("Put these lines in the job file, above any [table]:");
    console.line("");
    console.print(lines(tuning));
  }

  public static void json(Tuning tuning, Console console) {
    Fields.start().print(console);
    Stamps stamps = tuning.stamps();
    JsonObject.line("volume")
        .with("file_system", stamps.fileSystem())
        .with("mtime_step_nanos", stamps.tick().toNanos())
        .with("ctimes", stamps.ctimes())
        .with("inodes", stamps.inodes())
        .print(console);
    for (Speed speed : tuning.speeds()) {
      JsonObject.line("speed")
          .with("readers", speed.readers())
          .with("names_per_second", Math.round(speed.names()))
          .with("stamps_per_second", Math.round(speed.stamps()))
          .with("small_inputs_per_second", Math.round(speed.smallInputs()))
          .with("bytes_per_second", Math.round(speed.bytes()))
          .print(console);
    }
    for (Policy policy : tuning.policies()) {
      JsonObject.line("policy")
          .with("check", policy.check())
          .with("seconds", policy.night())
          .with("cached_seconds", policy.cached())
          .with("audit_seconds", policy.audit())
          .with("can_miss", policy.misses())
          .print(console);
    }
    JsonObject.line("summary")
        .with("inputs", tuning.inputs())
        .with("bytes", tuning.bytes())
        .with("counted", tuning.counted())
        .with("cache_dropped", tuning.cacheDropped())
        .with("check", tuning.check())
        .with("readers", tuning.readers())
        .with("reason", tuning.reason())
        .with("toml", lines(tuning))
        .with("seconds", tuning.time())
        .print(console);
  }

  private static TextTable speeds(Tuning tuning) {
    TextTable table = new TextTable("rrrrr");
    table.add("readers", "names listed", "stamps", "small inputs read", "large inputs read");
    for (Speed speed : tuning.speeds()) {
      table.add(
          speed.readers(),
          rate(speed.names()),
          rate(speed.stamps()),
          rate(speed.smallInputs()),
          speed.bytes() == 0 ? "-" : Amounts.bytes(Math.round(speed.bytes())) + "/s");
    }
    return table;
  }

  private static TextTable policies(Tuning tuning) {
    TextTable table = new TextTable("lrrrl");
    table.add("check", "a night", "of it audit", "if cached", "can miss here");
    for (Policy policy : tuning.policies()) {
      table.add(
          Amounts.word(policy.check()),
          Amounts.time(policy.night()),
          policy.audit().isZero() ? "-" : Amounts.time(policy.audit()),
          Amounts.time(policy.cached()),
          policy.misses().isEmpty() ? "nothing" : policy.misses().getFirst());
      policy.misses().stream().skip(1).forEach(miss -> table.add("", "", "", "", miss));
    }
    return table;
  }

  private static String lines(Tuning tuning) {
    return "check = \"" + Amounts.word(tuning.check()) + "\"\nreaders = " + tuning.readers() + "\n";
  }

  private static String rate(double perSecond) {
    return perSecond == 0 ? "-" : new BigDecimal(perSecond, TWO_DIGITS).toPlainString() + "/s";
  }

  private static String trust(Trust trust) {
    return trust == Trust.UNKNOWN ? "perhaps invented" : Amounts.word(trust);
  }

  private static String tick(Duration tick) {
    long nanos = tick.toNanos();
    if (nanos >= 1_000_000) {
      return tick.toSeconds() > 0 ? tick.toSeconds() + " s" : tick.toMillis() + " ms";
    }
    return nanos >= 1000 ? nanos / 1000 + " us" : nanos + " ns";
  }
}
