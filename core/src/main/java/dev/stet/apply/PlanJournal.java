package dev.stet.apply;

import dev.stet.dependency.DependencySet;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.Survey;
import dev.stet.plan.WorkPlan;
import dev.stet.recipe.Recipe;
import dev.stet.report.Reason;
import java.io.IOException;
import java.util.List;

/**
 * Writes into the manifest what a plan found, so that the next run knows it if this one is cut off.
 */
public final class PlanJournal {
  private PlanJournal() {}

  /** Journals only {@code --force} and {@code --yes}, for a step that will be planned again. */
  public static void markRecorded(WorkPlan plan, Manifest manifest, Recipe recipe)
      throws IOException {
    for (DueItem item : plan.accepted() ? plan.survey().due() : List.<DueItem>of()) {
      if (item.entry().made() != null) {
        manifest.put(
            item.entry().marked(plan.options().force() || item.entry().forced(), recipe.id()));
      }
    }
    manifest.sync();
  }

  /** Journals new stamps, {@code --force} and a guard that was passed, before any work. */
  public static void record(WorkPlan plan, Manifest manifest, Recipe recipe, JobRecord job)
      throws IOException {
    Survey survey = plan.survey();
    if (!manifest.exists() && survey.due().isEmpty() && survey.leftOut().isEmpty()) {
      return;
    }
    manifest.put(job);
    if (!survey.due().isEmpty() || !survey.refreshed().isEmpty() || !survey.doubted().isEmpty()) {
      manifest.put(recipe);
    }
    for (DependencySet set : plan.dependencies().refreshedSets()) {
      manifest.put(set);
    }
    for (Entry entry : survey.refreshed()) {
      manifest.put(entry);
    }
    for (DueItem item : survey.due()) {
      // The input's stamp may hide the change that a read has just found.
      boolean distrusts = item.reason() == Reason.CONTENT && !item.unconfirmed();
      Entry entry = distrusts ? item.entry().distrusted() : item.entry();
      // A later trial of the items that this run does not reach might miss the difference.
      boolean rejected = survey.rejection().keys().contains(item.key());
      boolean forced = plan.options().force() || entry.forced() || rejected;
      if ((plan.accepted() || rejected)
          && (forced != entry.forced() || entry.accepted() != recipe.id())) {
        manifest.put(entry.marked(forced, recipe.id()));
      } else if (distrusts) {
        manifest.put(entry);
      }
    }
    for (Entry entry : plan.accepted() ? survey.leftOut() : List.<Entry>of()) {
      manifest.put(entry.marked(entry.forced(), recipe.id()));
    }
    manifest.put(job.withSurvey(survey.mounts(), survey.auditedAt()));
    if (!survey.due().isEmpty()) {
      manifest.sync();
    }
  }
}
