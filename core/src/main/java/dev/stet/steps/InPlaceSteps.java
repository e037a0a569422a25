package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.StetException;
import dev.stet.recipe.Makes;
import dev.stet.settings.Settings;
import dev.stet.store.MadePath;
import dev.stet.store.Selection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks the steps that have {@code makes} against the other steps, by their templates alone. */
final class InPlaceSteps {
  private final List<Step> steps;
  private final Map<String, List<String>> globs = new HashMap<>();

  InPlaceSteps(List<Step> steps) {
    this.steps = steps;
    for (Step step : steps) {
      try {
        globs.put(step.name(), new Makes(step.settings()).globs());
      } catch (StetException e) {
        throw step.blame(e);
      }
    }
  }

  /** What a step makes, as absolute globs. */
  List<String> globsOf(Step step) {
    return requireNonNull(globs.get(step.name()));
  }

  /**
   * Refuses a step that makes what another has: its outputs, its {@code out} or its {@code src}.
   */
  void check(Step maker) {
    List<MadePath> fixed = new Makes(maker.settings()).fixed();
    for (Step other : fixed.isEmpty() ? List.<Step>of() : steps) {
      Settings job = other.settings();
      if (other.name().equals(maker.name()) || other.isRecordJob()) {
        continue;
      }
      List<String> taken =
          new ArrayList<>(new Makes(job).fixed().stream().map(MadePath::example).toList());
      job.localOut().filter(_ -> !job.runsInPlace()).ifPresent(out -> taken.add(real(out)));
      for (MadePath path : fixed) {
        String shared = taken.stream().filter(path::covers).findFirst().orElse(null);
        if (shared != null) {
          throw maker.blame(
              StetException.invalid(
                  "makes",
                  "the step "
                      + other.name()
                      + " makes "
                      + shared
                      + " too. Steps may share a folder, but not a path."));
        }
        if (job.readsFolder() && path.covers(real(job.src()))) {
          throw other.blame(
              StetException.invalid(
                  "src",
                  "the step "
                      + maker.name()
                      + " makes it. Write from = \""
                      + maker.name()
                      + "\" in its place."));
        }
      }
    }
  }

  /**
   * Whether a step's globs would take files of another in its {@code src}, and not the other way
   * round too.
   */
  boolean takesOutputsOf(Step reader, Step maker) {
    return selects(reader, maker) && !selects(maker, reader);
  }

  private boolean selects(Step reader, Step maker) {
    Settings job = reader.settings();
    if (globsOf(maker).isEmpty() || reader.isRecordJob() || !job.readsFolder()) {
      return false;
    }
    String src = real(job.src()) + "/";
    Selection selection = Selection.ofWhole(job);
    for (String glob : globsOf(maker)) {
      MadePath path = MadePath.of(glob);
      String name = path.example().startsWith(src) ? path.example().substring(src.length()) : null;
      boolean isFolder = path.isFolder() || !path.isDistinctIn(path.example());
      if (name != null
          && (selection.inputHolding(name) != null
              || (isFolder && selection.reaches(path.isFolder() ? name : Names.folder(name))))) {
        return true;
      }
    }
    return false;
  }

  private static String real(Path path) {
    return Names.whole(RealPaths.orAsGiven(path));
  }
}
