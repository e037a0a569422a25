package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.records.Counts;
import dev.stet.records.Reconciliation;
import dev.stet.records.RecordItem;
import dev.stet.records.RecordListener;
import dev.stet.records.RecordPlan;
import dev.stet.records.RecordReport;
import dev.stet.records.RecordRun;
import java.util.LinkedHashMap;
import java.util.Map;

/** Shows an operation on a record job. Warnings and failures go to standard error in any form. */
public abstract sealed class RecordView implements RecordListener permits RecordText, RecordJson {
  final Console console;

  RecordView(Console console) {
    this.console = console;
  }

  public abstract void planned(RecordPlan plan);

  public abstract void applied(RecordRun run);

  public abstract void verified(Reconciliation result, boolean repaired);

  public abstract void reported(RecordReport report);

  /** The guard stopped it. Its message is printed by the caller. */
  public void stopped(String message) {}

  @Override
  public void item(RecordItem item) {
    item.error().ifPresent(error -> console.message("stet: failed: " + item.path() + ": " + error));
  }

  @Override
  public void warning(String message) {
    console.warn(message);
  }

  static Map<String, Long> named(Counts counts) {
    Map<String, Long> named = new LinkedHashMap<>();
    named.put("read", counts.read());
    named.put("inserted", counts.inserted());
    named.put("updated", counts.updated());
    named.put("deleted", counts.deleted());
    named.put("unchanged", counts.unchanged());
    named.put("rejected", counts.rejected());
    named.put("failed", counts.failed());
    return named;
  }
}
