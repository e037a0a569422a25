package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.cli.text.TextTable;
import dev.stet.report.Explanation;
import dev.stet.report.Fingerprint;
import dev.stet.report.Lineage;
import dev.stet.report.RecipeChange;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** Why an item is fresh or not. The cause comes first, and long lists only on request. */
public final class WhyView {
  private static final int DIGITS_SHOWN = 16;

  private WhyView() {}

  public static void text(Explanation why, boolean verbose, Console console) {
    DependencyView lists = new DependencyView(verbose, console);
    if (!why.selected() && why.recorded().isEmpty() && !why.dependents().isEmpty()) {
      console.line(
          why.path() + ": a dependency of " + Amounts.count(why.dependents().size(), "item"));
      lists.names(why.dependents());
      return;
    }
    heading("", why, console);
    for (Optional<Explanation> cause = why.cause();
        cause.isPresent();
        cause = cause.get().cause()) {
      heading("because of ", cause.get(), console);
    }
    why.failing()
        .ifPresent(
            failing -> {
              console.line("");
              console.line("failing " + Wording.since(failing) + ": " + failing.failure().error());
              console.print((Wording.details(failing.failure(), "  ") + "\n").substring(1));
            });
    if (verbose || differs(why, Fingerprint::hash)) {
      facts(why, verbose, console);
    }
    why.recorded().ifPresent(record -> lastRun(record, console));
    if (!why.members().isEmpty()) {
      console.print("\nmade of:\n");
      lists.names(why.members());
    }
    lists.dependencies(why.dependencies());
    if (!why.dependents().isEmpty()) {
      console.print("\nis a dependency of:\n");
      lists.names(why.dependents());
    }
  }

  /** Sets the input's record beside the input as it is now. */
  private static void facts(Explanation why, boolean verbose, Console console) {
    TextTable facts = new TextTable("llll");
    facts.add("", "recorded", "now", "");
    Optional<Fingerprint> known = why.current().or(() -> why.recorded().map(Lineage::input));
    // A row has only the hash of its cells.
    boolean isFile =
        known.filter(input -> input.size() == 0 && input.mtime().equals(Instant.EPOCH)).isEmpty();
    if (isFile) {
      compare(facts, why, "size", input -> input.size() + " bytes");
    }
    compare(facts, why, "hash", input -> abridged(input.hash()));
    if (isFile) {
      compare(facts, why, "mtime", input -> precise(input.mtime()));
    }
    if (verbose) {
      // An object in a bucket, or an earlier step's output, has neither.
      if (known.filter(input -> input.ctime().equals(Instant.EPOCH)).isEmpty()) {
        compare(facts, why, "ctime", input -> precise(input.ctime()));
        compare(facts, why, "inode", input -> Long.toUnsignedString(input.inode()));
      }
      compare(facts, why, "recipe", Fingerprint::recipe);
    }
    console.line("");
    facts.print(console);
  }

  public static void json(Explanation why, Console console) {
    JsonObject.line("why").withAll(fields(why)).print(console);
  }

  private static void heading(String start, Explanation why, Console console) {
    console.line(start + Label.of(why.step(), why.path(), why.each()) + ": " + verdict(why));
    why.notes().forEach(note -> console.line("  " + note));
    for (RecipeChange change : why.recipeChanges()) {
      Wording.diff(change).forEach(line -> console.line("  " + line));
    }
  }

  private static JsonObject fields(Explanation why) {
    return Label.json(why.step(), why.path(), why.each())
        .with("fresh", why.fresh())
        .with("selected", why.selected())
        .with("reason", why.reason())
        .with("notes", why.notes())
        .with("members", why.members())
        .with("recorded", why.recorded().map(WhyView::recorded))
        .with("current", why.current().map(WhyView::fingerprint))
        .with("recipe_changes", why.recipeChanges().stream().map(Fields::recipeChange).toList())
        .with("dependencies", why.dependencies().stream().map(DependencyView::json).toList())
        .with("dependents", why.dependents())
        .with("failing", why.failing().map(Fields::failing))
        .with("cause", why.cause().map(WhyView::fields));
  }

  private static String verdict(Explanation why) {
    if (!why.selected()) {
      return "the job does not select this file, so stet leaves it alone";
    }
    return why.reason()
        .map(reason -> "stale (" + Amounts.word(reason) + "): " + Wording.meaning(reason))
        .orElse("fresh");
  }

  private static void compare(
      TextTable table, Explanation why, String name, Function<Fingerprint, String> fact) {
    Optional<String> then = why.recorded().map(Lineage::input).map(fact);
    Optional<String> now = why.current().map(fact);
    table.add(name, then.orElse("-"), now.orElse("-"), differs(why, fact) ? "differs" : "");
  }

  private static boolean differs(Explanation why, Function<Fingerprint, String> fact) {
    return why.recorded().isPresent()
        && why.current().isPresent()
        && !fact.apply(why.recorded().get().input()).equals(fact.apply(why.current().get()));
  }

  private static void lastRun(Lineage record, Console console) {
    boolean ran = record.result() == Result.PROCESSED;
    String took = !ran || record.time().isZero() ? "" : ", in " + Amounts.time(record.time());
    console.line("");
    String how = Amounts.word(record.result());
    console.line((ran ? "last good run" : how) + ": " + Amounts.date(record.processedAt()) + took);
    if (record.result() == Result.RESTORED) {
      console.line(
          "  from the cache, first made "
              + Amounts.date(record.firstMadeAt())
              + (record.time().isZero() ? "" : ", in " + Amounts.time(record.time())));
    }
    if (ran && !record.usage().equals(Usage.NONE)) {
      console.line("  used " + Wording.usage(record.usage()));
    }
    record.outputs().forEach(output -> console.line("  " + (ran ? "made" : how) + " " + output));
    record.facts().forEach((name, value) -> console.line("  " + name + " = " + value));
  }

  private static String abridged(String hash) {
    return hash.substring(0, Math.min(hash.length(), DIGITS_SHOWN));
  }

  private static String precise(Instant time) {
    return Amounts.date(time, "uuuu-MM-dd HH:mm:ss.SSSSSS");
  }

  private static JsonObject recorded(Lineage record) {
    JsonObject json =
        fingerprint(record.input())
            .with("outputs", record.outputs())
            .with("result", record.result())
            .with("trace", record.tracing())
            .with("processed_at", record.processedAt())
            .with("seconds", record.time())
            .withAll(Fields.usage(record.usage()))
            .with("facts", record.facts());
    return record.result() == Result.RESTORED
        ? json.with("first_made_at", record.firstMadeAt())
        : json;
  }

  private static JsonObject fingerprint(Fingerprint input) {
    return new JsonObject()
        .with("hash", input.hash())
        .with("size", input.size())
        .with("mtime", input.mtime())
        .with("ctime", input.ctime())
        .with("inode", new BigInteger(Long.toUnsignedString(input.inode())))
        .with("recipe", input.recipe());
  }
}
