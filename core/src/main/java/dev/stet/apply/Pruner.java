package dev.stet.apply;

import dev.stet.execute.Slots;
import dev.stet.files.Causes;
import dev.stet.manifest.Entry;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.process.Shell;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.recipe.Values;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import dev.stet.store.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Deals with the inputs that are gone: it runs {@code undo}, and keeps or deletes their outputs.
 */
public record Pruner(
    Settings job,
    Templates templates,
    Source source,
    Replacement outputs,
    Recorder recorder,
    Slots.OfStep slots,
    Cancellation cancellation) {
  private static final int BATCH = 256;

  public void prune(List<Entry> gone, Deadline maxTime) throws IOException, InterruptedException {
    if (isStep() && deletes() && !gone.isEmpty()) {
      recorder.forgetDeleted();
    }
    // An undo may be slow, so each one is recorded before the next starts.
    int step = templates.undo() == null ? BATCH : 1;
    try (Shell shell = new Shell(job, outputs.warn())) {
      for (int from = 0; from < gone.size(); from += step) {
        cancellation.check();
        List<Entry> batch = gone.subList(from, Math.min(gone.size(), from + step));
        // Under reuse, a renamed input that was deferred will want these outputs.
        if ((templates.undo() != null || job.get(Keys.REUSE)) && maxTime.isOver()) {
          batch.forEach(recorder::deferredPruning);
        } else {
          prune(batch, shell);
        }
        recorder.announce();
      }
    }
    outputs.owners().forgetIndex();
  }

  private void prune(List<Entry> batch, Shell shell) throws IOException, InterruptedException {
    for (Entry entry : batch) {
      recorder.willPrune(entry);
      if (needsUndo(entry) || (deletes() && !entry.outputs().isEmpty())) {
        recorder.intend(entry, List.of());
      }
    }
    recorder.syncIntents();
    List<Entry> cleared = new ArrayList<>();
    Set<String> spared = new HashSet<>();
    for (Entry entry : batch) {
      Optional<Failure> failure = runUndo(entry, shell);
      if (failure.isEmpty() && deletes()) {
        if (isAltered(entry)) {
          spared.add(entry.key());
        } else {
          failure = deleteOutputs(entry);
        }
      }
      if (failure.isPresent()) {
        recorder.failedToPrune(entry, failure.get());
      } else {
        cleared.add(entry);
      }
    }
    outputs.publisher().sync();
    recorder.havePruned();
    for (Entry entry : cleared) {
      recorder.pruned(entry, deletes() && !spared.contains(entry.key()), isStep());
    }
  }

  /** One altered file keeps all the files of its item, since they may be of no use apart. */
  private boolean isAltered(Entry entry) {
    Optional<Output> altered =
        entry.outputs().stream().filter(outputs.destination()::isAnothers).findFirst();
    altered.ifPresent(
        output ->
            outputs
                .warn()
                .accept(
                    outputs.isNotAsRecorded(output)
                        + " The outputs of "
                        + ItemKey.show(entry.key())
                        + ", which is gone, are kept."));
    return altered.isPresent();
  }

  /**
   * A try that failed or was cut off may have had effects. Only an input that was never tried had
   * none.
   */
  private boolean needsUndo(Entry entry) {
    return templates.undo() != null && entry.status() != Entry.Status.WAITING;
  }

  private Optional<Failure> runUndo(Entry entry, Shell shell)
      throws IOException, InterruptedException {
    Invocation undo = templates.undo();
    if (undo == null || !needsUndo(entry)) {
      return Optional.empty();
    }
    String in = source.isGrouped() ? "" : source.describe(ItemKey.path(entry.key()));
    String out =
        outputs.destination().hasOutputs() ? outputs.destination().describe(mainOutput(entry)) : "";
    Values values = templates.values(entry.key(), in, out);
    return cancellation.interruptibly(
        () ->
            slots.holding(
                () -> shell.run("undo", undo, values, Map.of("STET_IN", in, "STET_OUT", out))));
  }

  private Optional<Failure> deleteOutputs(Entry entry) {
    try {
      for (Output output : entry.outputs()) {
        outputs.publisher().delete(output, mainOutput(entry));
      }
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(new Failure("cannot delete " + Causes.describe(e), "", ""));
    }
  }

  private String mainOutput(Entry entry) {
    return entry.made() == null || entry.made().output().isEmpty()
        ? outputs.destination().mainOutput(entry.key())
        : entry.made().output();
  }

  private boolean deletes() {
    return job.deletesGone() && outputs.destination().hasOutputs();
  }

  private boolean isStep() {
    return !job.get(Keys.STEP).isEmpty();
  }
}
