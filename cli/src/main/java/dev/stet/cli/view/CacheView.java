package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.report.CacheStatus;
import dev.stet.report.CacheStatus.Cache;

/** Shows a job's caches. After {@code --clear}, the figures are of what was removed. */
public final class CacheView {
  private CacheView() {}

  public static void text(CacheStatus status, boolean cleared, Console console) {
    for (Cache cache : status.caches()) {
      String limit =
          cache.limit().filter(_ -> !cleared).map(most -> " of " + Amounts.bytes(most)).orElse("");
      console.line(
          "%s %s cache %s: %s, %s%s"
              .formatted(
                  cleared ? "Emptied the" : "The",
                  cache.shared() ? "shared" : "private",
                  cache.location(),
                  Amounts.count(cache.entries(), "result"),
                  Amounts.bytes(cache.bytes()),
                  limit));
    }
    if (status.caches().isEmpty()) {
      console.line(cleared ? "The job has no cache to empty." : "The job has no cache.");
    } else if (!cleared) {
      console.line("Hits: " + Wording.hits(status.hits(), status.runs(), status.timeSaved()));
    }
  }

  public static void json(CacheStatus status, boolean cleared, Console console) {
    Fields.start().print(console);
    for (Cache cache : status.caches()) {
      JsonObject.line("cache")
          .with("location", cache.location())
          .with("shared", cache.shared())
          .with("entries", cache.entries())
          .with("bytes", cache.bytes())
          .with("limit_bytes", cache.limit())
          .print(console);
    }
    JsonObject.line("summary")
        .with("cleared", cleared)
        .with("runs", status.runs())
        .with("restored", status.hits())
        .with("cache_saved_seconds", status.timeSaved())
        .print(console);
  }
}
