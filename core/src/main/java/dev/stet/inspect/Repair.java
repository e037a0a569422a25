package dev.stet.inspect;

import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.Survey;
import dev.stet.report.Reason;
import java.io.IOException;

/** Makes the next run redo what {@code verify} found, even where stamps would hide it. */
public final class Repair {
  private Repair() {}

  /** It needs the lock. */
  public static void mark(Manifest manifest, Survey survey, long recipe) throws IOException {
    for (DueItem item : survey.due()) {
      if (item.reason() == Reason.CONTENT
          || item.reason() == Reason.OUTPUT
          || item.reason() == Reason.DEPENDENCY) {
        Entry entry =
            item.reason() == Reason.CONTENT ? item.entry().distrusted() : item.entry().damaged();
        manifest.put(entry.marked(false, recipe));
      }
      if (item.reason() == Reason.OUTPUT) {
        // The after line may have read the damage, and the mended output will look unchanged to it.
        manifest.put(manifest.jobRecord().withAfter(0, 0));
      }
    }
  }
}
