package dev.stet.cli.view;

import dev.stet.report.Failing;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.RunningItem;
import java.util.Map;

/** How an item is named where its path alone would not tell it from others. */
final class Label {
  private Label() {}

  static String of(Item item) {
    return of(item.step(), item.path(), item.each());
  }

  static String of(Failing item) {
    return of(item.step(), item.path(), item.each());
  }

  static String of(RunningItem item) {
    return of(item.step(), item.path(), item.each());
  }

  static String of(Lineage item) {
    return of(item.step(), item.path(), item.each());
  }

  /** Such as "thumbs: a.png [size=100]". */
  static String of(String step, String path, Map<String, String> each) {
    // A step without an input is one item, which has the step's name.
    String named = step.isEmpty() || step.equals(path) ? path : step + ": " + path;
    return each.isEmpty() ? named : named + " " + each.entrySet();
  }

  /** The fields "path", and "step" and "each" if the item has them. */
  static JsonObject json(String step, String path, Map<String, String> each) {
    JsonObject json = new JsonObject().with("path", path);
    if (!step.isEmpty()) {
      json.with("step", step);
    }
    return each.isEmpty() ? json : json.with("each", each);
  }
}
