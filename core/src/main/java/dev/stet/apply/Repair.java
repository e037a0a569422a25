package dev.stet.apply;

import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.Context;
import dev.stet.plan.Due;
import dev.stet.plan.Survey;
import dev.stet.report.Reason;
import java.io.IOException;

/** Makes the next run redo what a thorough survey found, even where stamps would hide it. */
public final class Repair {
  private Repair() {}

  public static void mark(Context context, Manifest manifest, Survey survey) throws IOException {
    for (Due due : survey.dues()) {
      if (due.reason() == Reason.CONTENT || due.reason() == Reason.OUTPUT) {
        Entry entry =
            due.reason() == Reason.OUTPUT ? due.entry().damaged() : due.entry().distrusted();
        manifest.put(entry.marked(false, context.recipe().id()));
      }
    }
  }
}
