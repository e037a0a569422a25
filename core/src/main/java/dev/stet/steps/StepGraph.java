package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.files.RealPaths;
import dev.stet.job.Runner;
import dev.stet.job.Spelling;
import dev.stet.job.StetException;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.MadeBySteps;
import dev.stet.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks how steps refer to each other, puts them in order, and tells each where the others are.
 */
public final class StepGraph {
  private final Map<String, Step> given = new LinkedHashMap<>();
  private final Map<String, Step> ordered = new LinkedHashMap<>();

  /** For each step, the places in {@link #ordered} of itself and of all that it waits for. */
  private final Map<String, BitSet> before = new HashMap<>();

  private final Map<Path, Step> byRealOut = new LinkedHashMap<>();

  private StepGraph(List<Step> steps) {
    for (Step step : steps) {
      if (!step.name().matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*")) {
        throw mistake(
            "\"" + step.name() + "\" cannot be a step's name. Use letters, digits, _ and -.");
      }
      if (given.put(step.name(), step) != null) {
        throw mistake("two steps are called " + step.name() + ". Rename one.");
      }
    }
  }

  /**
   * Returns the steps so that each follows all that it waits for. {@code shared} has the pipeline's
   * state and {@code jobs}.
   */
  public static List<Step> order(List<Step> steps, Settings shared) {
    InPlaceSteps makers = new InPlaceSteps(steps);
    StepGraph graph = withMakersFirst(steps, makers);
    List<Step> inOrder = List.copyOf(graph.ordered.values());
    inOrder.forEach(makers::check);
    inOrder.forEach(graph::checkOut);
    inOrder.forEach(graph::checkSrc);
    inOrder.forEach(graph::checkTemporary);
    return inOrder.stream().map(step -> step.with(graph.connect(step, shared, makers))).toList();
  }

  /** A step needs those that make inputs in its {@code src}, unless they come after it. */
  private static StepGraph withMakersFirst(List<Step> steps, InPlaceSteps makers) {
    StepGraph graph = new StepGraph(steps);
    steps.forEach(step -> graph.visit(step, new ArrayList<>()));
    for (Step step : steps) {
      for (Step maker : steps) {
        if (!makers.globsOf(maker).isEmpty()
            && !graph.waitsFor(maker, step)
            && !step.needs().contains(maker.name())
            && makers.takesOutputsOf(step, maker)) {
          List<Step> changed = new ArrayList<>(steps);
          List<String> needs =
              Stream.concat(step.needs().stream(), Stream.of(maker.name())).toList();
          changed.set(steps.indexOf(step), step.with(step.settings().with(Keys.NEEDS, needs)));
          return withMakersFirst(changed, makers);
        }
      }
    }
    return graph;
  }

  /** These steps, and all that they wait for. */
  public static List<Step> upTo(List<Step> inOrder, List<String> last) {
    List<String> names = inOrder.stream().map(Step::name).toList();
    for (String name : last) {
      if (!names.contains(name)) {
        throw mistake(unknown(name, names));
      }
    }
    Set<String> wanted = new HashSet<>(last);
    for (Step step : inOrder.reversed()) {
      if (wanted.contains(step.name())) {
        wanted.addAll(step.before());
      }
    }
    return inOrder.stream().filter(step -> wanted.contains(step.name())).toList();
  }

  /**
   * The steps as a flowchart in Mermaid. A name may be one of its keywords, so the nodes are
   * numbered.
   */
  public static String mermaid(List<Step> inOrder) {
    List<String> names = inOrder.stream().map(Step::name).toList();
    StringBuilder text = new StringBuilder("flowchart LR\n");
    for (Step step : inOrder) {
      String node = "s" + names.indexOf(step.name());
      text.append(
          (step.isRecordJob() ? "  %s[(\"%s\")]\n" : "  %s[\"%s\"]\n")
              .formatted(node, step.name()));
      step.from().forEach(name -> text.append("  s" + names.indexOf(name) + " --> " + node + "\n"));
      step.needs()
          .forEach(name -> text.append("  s" + names.indexOf(name) + " -->|needs| " + node + "\n"));
    }
    return text.toString();
  }

  private void visit(Step step, List<String> way) {
    if (ordered.containsKey(step.name())) {
      return;
    }
    int first = way.indexOf(step.name());
    way.add(step.name());
    if (first >= 0) {
      throw mistake(
          "the steps wait for each other in a circle: "
              + String.join(" -> ", way.subList(first, way.size()))
              + ". Take one out of from or needs.");
    }
    for (String name : step.before()) {
      Step earlier = given.get(name);
      boolean isSource = step.from().contains(name);
      if (earlier == null) {
        throw step.blame(
            StetException.invalid(isSource ? "from" : "needs", unknown(name, given.keySet())));
      }
      if (isSource
          && (earlier.settings().out().isEmpty() || Collections.frequency(step.from(), name) > 1)) {
        throw step.blame(
            StetException.invalid(
                "from",
                earlier.settings().out().isEmpty()
                    ? name
                        + " has no out, and so no outputs. Give it out or makes, or name it in needs in place of from."
                    : name + " is listed twice"));
      }
      visit(earlier, way);
    }
    way.removeLast();
    BitSet all = new BitSet();
    all.set(ordered.size());
    step.before().forEach(name -> all.or(requireNonNull(before.get(name))));
    before.put(step.name(), all);
    ordered.put(step.name(), step);
  }

  private void checkOut(Step step) {
    Settings job = step.settings();
    if (job.get(Keys.STATE).orElse(null) instanceof Location.Bucket) {
      throw step.blame(
          StetException.invalid(
              "state",
              "steps share one lock, so only the whole pipeline's state can be in a bucket. Set it there."));
    }
    Step other =
        job.out()
            .filter(_ -> !job.runsInPlace())
            .map(out -> byRealOut.put(RealPaths.orAsGiven(out), step))
            .orElse(null);
    if (other != null) {
      throw other.blame(
          StetException.invalid(
              "out",
              "the step "
                  + step.name()
                  + " has the same one, "
                  + job.get(Keys.OUT).orElseThrow().text()
                  + ". Give each step its own."));
    }
  }

  private void checkSrc(Step step) {
    if (step.isRecordJob() || !step.from().isEmpty() || !step.settings().readsFiles()) {
      return;
    }
    for (Path each = RealPaths.orAsGiven(step.settings().src());
        each != null;
        each = each.getParent()) {
      Step other = byRealOut.get(each);
      if (other != null && !other.name().equals(step.name())) {
        throw step.blame(
            StetException.invalid(
                "src",
                "it is in the out of the step "
                    + other.name()
                    + ". Write from = \""
                    + other.name()
                    + "\" in its place."));
      }
    }
  }

  private void checkTemporary(Step step) {
    if (!step.settings().get(Keys.TEMPORARY)) {
      return;
    }
    List<Step> users =
        ordered.values().stream().filter(other -> other.before().contains(step.name())).toList();
    String objection =
        users.isEmpty() && step.settings().get(Keys.AFTER).isEmpty()
            ? "no step has this one in from or needs, so its outputs would be removed unused. Set temporary only in steps whose outputs a later one uses."
            : users.stream()
                .filter(Step::isRecordJob)
                .findFirst()
                .map(
                    user ->
                        "the record job "
                            + user.name()
                            + " needs this step, and would take a removed file for one that is gone. Turn temporary off.")
                .orElse(null);
    if (objection != null) {
      throw step.blame(StetException.invalid("temporary", objection));
    }
  }

  private Settings connect(Step step, Settings shared, InPlaceSteps makers) {
    Settings job = step.settings();
    Map<String, Location> sources = new LinkedHashMap<>();
    step.from()
        .forEach(
            name ->
                sources.put(
                    step.from().size() == 1 ? "" : name,
                    outOf(requireNonNull(given.get(name))).orElseThrow()));
    List<Path> others = new ArrayList<>();
    List<String> buckets = new ArrayList<>();
    byRealOut.forEach(
        (out, other) -> {
          if (other.settings().get(Keys.OUT).orElseThrow() instanceof Location.Bucket bucket) {
            buckets.add(bucket.text());
          } else if (!other.name().equals(step.name())) {
            others.add(out);
          }
        });
    others.add(RealPaths.orAsGiven(PipelineSteps.ofPipeline(shared)));
    int jobs = jobsOf(step, shared);
    int beside =
        jobs >= shared.get(Keys.JOBS)
            ? 0
            : ordered.values().stream()
                .filter(other -> !waitsFor(step, other) && !waitsFor(other, step))
                .mapToInt(other -> jobsOf(other, shared))
                .filter(cap -> cap < shared.get(Keys.JOBS))
                .sum();
    return job.with(Keys.STEP, step.name())
        .with(Keys.SRC, sources.values().stream().findFirst().orElse(job.get(Keys.SRC)))
        .with(Keys.FROM_FOLDERS, sources)
        .with(Keys.PIPELINE_FOLDERS, others)
        .with(Keys.PIPELINE_BUCKETS, buckets)
        .with(Keys.MADE_BY_STEPS, madeAround(step, makers))
        .with(Keys.JOBS, jobs)
        .with(Keys.SHARED_SLOTS, Math.clamp(shared.get(Keys.JOBS) - (long) jobs, 0, beside));
  }

  private MadeBySteps madeAround(Step step, InPlaceSteps makers) {
    MadeBySteps made = new MadeBySteps(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Step other : ordered.values()) {
      if (!other.name().equals(step.name())) {
        (waitsFor(step, other)
                ? made.before()
                : waitsFor(other, step) ? made.after() : made.beside())
            .addAll(makers.globsOf(other));
      }
    }
    return made.isEmpty() ? MadeBySteps.NONE : made;
  }

  private static int jobsOf(Step step, Settings shared) {
    Settings job = step.settings();
    boolean ownCap =
        !job.isDefault(Keys.JOBS)
            && (shared.isDefault(Keys.JOBS)
                || job.get(Keys.RUNNER) == Runner.SLURM
                || job.get(Keys.JOBS) < shared.get(Keys.JOBS));
    return (ownCap ? job : shared).get(Keys.JOBS);
  }

  /** A step counts as waiting for itself. */
  private boolean waitsFor(Step step, Step other) {
    return requireNonNull(before.get(step.name()))
        .get(requireNonNull(before.get(other.name())).length() - 1);
  }

  /** A bucket stays as it was given, and a folder becomes absolute. */
  private static Optional<Location> outOf(Step step) {
    Settings job = step.settings();
    return job.localOut()
        .<Location>map(out -> new Location.Folder(out.normalize()))
        .or(() -> job.get(Keys.OUT));
  }

  private static String unknown(String name, Collection<String> known) {
    return "there is no step \"%s\".%s The steps are: %s"
        .formatted(name, Spelling.suggest(name, known), String.join(", ", known));
  }

  private static StetException mistake(String message) {
    return new StetException(StetException.Kind.INVALID_JOB, message);
  }
}
