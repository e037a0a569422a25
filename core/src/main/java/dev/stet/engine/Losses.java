package dev.stet.engine;

import dev.stet.files.Names;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.recipe.NameForecast;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import java.util.Collection;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Tells which items must wait until the guard has judged a step's losses, and they are pruned. */
final class Losses {
  private final Destination destination;
  private final boolean concernAllNew;
  private final NavigableSet<String> outputs = new TreeSet<>();

  /** {@code inputsPileUp} says that the inputs of items which wait would fill the disk. */
  Losses(Settings job, Destination destination, Collection<Entry> gone, boolean inputsPileUp) {
    this.destination = destination;
    // A new item may be one that was renamed.
    concernAllNew =
        !gone.isEmpty() && (!inputsPileUp || job.get(Keys.REUSE) || job.get(Keys.UNDO).isPresent());
    if (!concernAllNew) {
      gone.forEach(entry -> entry.outputs().forEach(output -> outputs.add(output.name())));
    }
  }

  /** A group may shrink, and a new item may take the output of one that is gone. */
  boolean mayConcern(DueItem item) {
    String main = destination.mainOutput(item.key());
    Entry.Made made = item.entry().made();
    boolean keepsItsOutput = made != null && made.output().equals(main);
    return !item.lostMembers().isEmpty() || (!keepsItsOutput && (concernAllNew || isTaken(main)));
  }

  private boolean isTaken(String main) {
    String stem = Names.withoutExtension(main);
    return destination.hasOutputs()
        && (destination.exists(main)
            || Names.isWithinAny(main, outputs)
            || NameForecast.SIDECAR_MARKS
                .concat("/")
                .chars()
                .anyMatch(
                    mark ->
                        !outputs.subSet(stem + (char) mark, stem + (char) (mark + 1)).isEmpty()));
  }
}
