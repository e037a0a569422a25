package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.job.OnFailure;
import dev.stet.plan.EarlierSteps;
import dev.stet.settings.Keys;
import dev.stet.store.Listing;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What the steps that have been planned or run hand to the later ones. It is thread-safe. */
public final class Handover {
  /** How a step looks at the steps before it. */
  public enum View {
    /** They have been planned, and will not run. */
    PLANNED,
    /** They have been planned, and the step will look again once they have run. */
    PROVISIONAL,
    /** They have run, so what is unfinished now stays so. */
    FINAL,
    /** Only their records count. */
    RECORDS
  }

  private final Map<String, Standing> standings = new ConcurrentHashMap<>();
  private final Map<String, RecordedOutputs> outputs = new ConcurrentHashMap<>();

  public void put(RecordedOutputs ofStep) {
    outputs.put(ofStep.step(), ofStep);
  }

  public void put(String step, Standing standing) {
    standings.put(step, standing);
  }

  /** Returns a test of whether an absolute path is an output of any step whose input is gone. */
  public Predicate<String> keptOutputs() {
    Map<String, Set<String>> bySteps = new ConcurrentHashMap<>();
    return path -> {
      for (RecordedOutputs step : outputs.values()) {
        String folder = step.folder();
        if (folder != null
            && path.startsWith(folder)
            && bySteps
                .computeIfAbsent(step.step(), _ -> keptBy(step))
                .contains(path.substring(folder.length()))) {
          return true;
        }
      }
      return false;
    };
  }

  private Set<String> keptBy(RecordedOutputs step) {
    Set<String> names = new HashSet<>();
    try {
      step.addThoseOfGoneInputs(names, "", standing(step.step()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return names;
  }

  /** Whether a step before this one has or had work. */
  public boolean isBusyBefore(Step step) {
    for (String name : step.before()) {
      if (standing(name).busy()) {
        return true;
      }
    }
    return false;
  }

  /** The outputs of the steps in this one's {@code from}. */
  public Listing inputsOf(Step step, View view) throws IOException {
    Listing listing = new Listing();
    for (String name : step.from()) {
      requireNonNull(outputs.get(name))
          .addTo(listing, prefix(step, name), standing(name), waits(step, view));
    }
    return listing.sort();
  }

  /** Finds what all of a step waits for, and warns if it goes on in spite of unfinished work. */
  public EarlierSteps before(Step step, View view, Consumer<String> warn) {
    Upstream cause = null;
    for (String name : step.before()) {
      Standing earlier = standing(name);
      if (view == View.FINAL && !waits(step, view) && earlier.owed() != null) {
        warn.accept(
            "it goes on with the last good outputs of "
                + name
                + ", though "
                + earlier.owed().note());
      }
      // Any group may have members among what could not be seen.
      Upstream own =
          step.needs().contains(name)
              ? earlier.owed()
              : step.settings().get(Keys.GROUP).isPresent() ? earlier.unseen() : null;
      cause = cause == null && waits(step, view) ? own : cause;
    }
    return new EarlierSteps(
        cause, view == View.PROVISIONAL && isBusyBefore(step), () -> explainedLosses(step, view));
  }

  private Predicate<String> explainedLosses(Step step, View view) throws IOException {
    NavigableSet<String> names = new TreeSet<>();
    for (String name : step.from()) {
      // Work that is still to come may bring an input back. The guard is asked again after it.
      if (view != View.FINAL && !standing(name).unfinished().isEmpty()) {
        return _ -> true;
      }
      requireNonNull(outputs.get(name))
          .addThoseOfGoneInputs(names, prefix(step, name), standing(name));
    }
    // "0" is the character after "/".
    return input -> names.contains(input) || !names.subSet(input + "/", input + "0").isEmpty();
  }

  private static String prefix(Step step, String earlier) {
    return step.from().size() == 1 ? "" : earlier + "/";
  }

  private static boolean waits(Step step, View view) {
    return view == View.FINAL
        ? step.settings().get(Keys.ON_FAILURE) == OnFailure.BLOCK
        : view != View.RECORDS;
  }

  private Standing standing(String step) {
    return standings.getOrDefault(step, Standing.AS_RECORDED);
  }
}
