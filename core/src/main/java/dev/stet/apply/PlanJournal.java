package dev.stet.apply;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.DependencySet;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputScope;
import dev.stet.plan.Survey;
import dev.stet.plan.WorkPlan;
import dev.stet.recipe.Recipe;
import dev.stet.report.Reason;
import dev.stet.store.ItemKey;
import java.io.IOException;
import java.util.List;

/**
 * Writes into the manifest what a plan found, so that the next run knows it if this one is cut off.
 */
public final class PlanJournal {
  private PlanJournal() {}

  /** Journals {@code --force} for a step that cannot be surveyed until earlier ones have run. */
  public static void markForced(Manifest manifest, InputScope scope) throws IOException {
    List<Entry> forced =
        manifest.select(
            entry ->
                entry.made() != null
                    && scope.selects(entry)
                    && scope.selection().isWithinLimit(ItemKey.path(entry.key())));
    for (Entry entry : forced) {
      manifest.put(entry.marked(true, requireNonNull(entry.made()).recipe()));
    }
    manifest.sync();
  }

  /**
   * Journals new stamps, {@code --force} and a guard that was passed, before any work.
   *
   * @param prunesForReal whether the job deletes or undoes what a gone input has made
   */
  public static void record(
      WorkPlan plan, Manifest manifest, Recipe recipe, JobRecord job, boolean prunesForReal)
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
    for (Entry entry : survey.forgotten()) {
      forget(entry, manifest, prunesForReal);
    }
    for (DueItem item : survey.due()) {
      // The input's stamp may hide the change that a read has just found.
      boolean distrusts = item.reason() == Reason.CONTENT && !item.unconfirmed();
      Entry latest = manifest.latest(item.entry());
      Entry entry = distrusts ? latest.distrusted() : latest;
      // A later trial of the items that this run does not reach might miss the difference.
      boolean rejected = survey.rejection().keys().contains(item.key());
      boolean forced =
          plan.options().force() || item.reason() == Reason.FORCED || entry.forced() || rejected;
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
    // An item that only waits has nothing on record that could be lost.
    if (survey.due().stream()
        .anyMatch(item -> plan.accepted() || item.reason() != Reason.UPSTREAM)) {
      manifest.sync();
    }
  }

  /**
   * Drops the record of an input that is unselected and gone. Narrower globs never delete or undo
   * anything, so a job that would do so keeps a note that this is owed, in case they widen again.
   */
  private static void forget(Entry entry, Manifest manifest, boolean prunesForReal)
      throws IOException {
    if (prunesForReal && entry.status() != Entry.Status.WAITING) {
      // Only its members can tell whether a group is selected.
      boolean isGroup = entry.made() != null && !entry.made().reading().groupMembers().isEmpty();
      if (!isGroup && (entry.made() != null || entry.failures() != null)) {
        manifest.put(entry.kept().unfinished(List.of()));
      }
    } else if (entry.outputs().isEmpty()) {
      manifest.remove(entry.key());
    } else {
      manifest.put(entry.kept());
    }
  }
}
