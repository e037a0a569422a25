package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.plan.PathClaims;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the steps of one operation know of each other: their outputs, and who waits for whom. It is
 * thread-safe.
 */
public final class PipelineState {
  /** Has a step surveyed, unless that is done or must wait. */
  @FunctionalInterface
  public interface Planning {
    void plan(String step) throws IOException, InterruptedException;
  }

  /** A path among the outputs of a step. */
  record Place(StepOutputs step, String name) {
    Temporaries temporaries() {
      return requireNonNull(step.temporaries());
    }
  }

  /** As on Linux, a longer chain of links leads nowhere. */
  private static final int MOST_LINKS = 40;

  private final Map<String, StepOutputs> byName = new HashMap<>();
  private final Map<String, StepOutputs> byFolder = new HashMap<>();
  private final Map<String, StepOutputs> temporaryByFolder = new HashMap<>();
  private final List<Temporaries> temporaries = new ArrayList<>();
  private final Map<String, MadePlaces> inPlace = new LinkedHashMap<>();
  private final Map<String, Integer> positions = new HashMap<>();
  private final PathClaims claims = new PathClaims();

  /** The steps that each one waits for, as declared and as learned. */
  private final Map<String, Set<String>> waitsFor = new HashMap<>();

  private final @Nullable Planning planning;

  /** Without {@code planning}, only the records of the steps count, and not their work. */
  public PipelineState(List<Step> steps, @Nullable Planning planning) throws IOException {
    this(steps, steps, planning);
  }

  /** {@code all} also has the steps that the operation leaves out. */
  public PipelineState(List<Step> steps, List<Step> all, @Nullable Planning planning)
      throws IOException {
    this.planning = planning;
    for (Step step : steps) {
      Settings job = step.settings();
      Temporaries own =
          job.get(Keys.TEMPORARY)
              ? new Temporaries(step, all, user -> startsWithout(user, step.name()))
              : null;
      StepOutputs outputs = new StepOutputs(step, steps.size() > 1, own);
      byName.put(step.name(), outputs);
      waitsFor.put(step.name(), new HashSet<>(step.before()));
      positions.put(step.name(), positions.size());
      if (own != null) {
        temporaries.add(own);
      }
      if (job.runsInPlace()) {
        inPlace.put(step.name(), new MadePlaces(outputs));
        continue;
      }
      if (own != null) {
        temporaryByFolder.put(RealPaths.nameOf(job.out().orElseThrow()), outputs);
      }
      if (steps.size() > 1 && job.localOut().isPresent()) {
        // A template may reach the folder through a link, as the job file does.
        Path spelled = job.get(Keys.OUT).orElseThrow().resolveIn(RealPaths.of(job.directory()));
        byFolder.put(Names.whole(spelled.normalize()), outputs);
        byFolder.put(RealPaths.nameOf(spelled), outputs);
      }
    }
  }

  public StepOutputs of(String step) {
    return requireNonNull(byName.get(step));
  }

  boolean followsWork() {
    return planning != null;
  }

  public boolean hasSeveralSteps() {
    return byName.size() > 1;
  }

  /** The outputs of a step, once it has said what work it has. */
  StepOutputs planned(String step) throws IOException, InterruptedException {
    requireNonNull(planning).plan(step);
    return of(step);
  }

  public PathClaims claims() {
    return claims;
  }

  /**
   * Finds the steps that an absolute path concerns: the one with the innermost {@code out} that
   * holds it, and those that make it in place.
   *
   * @param asker the step that uses the path
   * @param isTree whether what lies below the path matters
   */
  List<Place> placesOf(String asker, String path, boolean isTree) {
    List<Place> places = new ArrayList<>();
    Optional.ofNullable(placeIn(byFolder, path)).ifPresent(places::add);
    addInPlace(asker, path, isTree, places);
    return places;
  }

  private void addInPlace(String asker, String path, boolean isTree, List<Place> places) {
    for (Map.Entry<String, MadePlaces> maker : inPlace.entrySet()) {
      boolean comesFirst =
          requireNonNull(positions.get(maker.getKey())) < requireNonNull(positions.get(asker));
      String name =
          maker.getKey().equals(asker) ? null : maker.getValue().nameOf(path, isTree, comesFirst);
      if (name != null) {
        places.add(new Place(maker.getValue().step, name));
      }
    }
  }

  /** Whether a place has a file that its step made. */
  boolean hasFile(Place place) {
    MadePlaces maker = inPlace.get(place.step.step().name());
    return place.step.hasFile(place.name) && (maker == null || maker.isRecorded(place.name));
  }

  /** Finds the temporary steps that a path leads to, even through a link to a removed file. */
  List<Place> temporaryPlaces(String asker, Path path) {
    Path real = RealPaths.orAsGiven(path);
    try {
      for (int i = 0; i < MOST_LINKS && Files.isSymbolicLink(real); i++) {
        real = RealPaths.orAsGiven(real.resolveSibling(Files.readSymbolicLink(real)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<Place> places = new ArrayList<>();
    Optional.ofNullable(placeIn(temporaryByFolder, Names.whole(real))).ifPresent(places::add);
    addInPlace(asker, Names.whole(real), true, places);
    places.removeIf(place -> place.step.temporaries() == null);
    return places;
  }

  List<Temporaries> temporaries() {
    return temporaries;
  }

  /** Whether no step has work left, so that none will ask for a temporary output. */
  public boolean haveAllEnded() {
    return byName.values().stream().allMatch(StepOutputs::hasEnded);
  }

  /** Says that a step has ended. {@code stop} is the fault that ended it early, or null. */
  public void end(String step, Summary counts, @Nullable Throwable stop) {
    if (!of(step).hasEnded()) {
      of(step).end(counts, stop);
      temporaries.forEach(Temporaries::wake);
    }
  }

  private static @Nullable Place placeIn(Map<String, StepOutputs> folders, String path) {
    for (String each = path; !each.isEmpty() && !folders.isEmpty(); each = Names.folder(each)) {
      StepOutputs step = folders.get(each);
      if (step != null) {
        return new Place(step, path.substring(Math.min(path.length(), each.length() + 1)));
      }
    }
    return null;
  }

  /** Lets one step wait for another, unless the two would then wait for each other. */
  synchronized boolean letWait(String step, String other) {
    Set<String> own = requireNonNull(waitsFor.get(step));
    if (own.contains(other)) {
      return true;
    }
    return !withEarlier(Set.of(other)).contains(step) && own.add(other);
  }

  /**
   * Whether a step of this operation will start while one in its {@code from} makes nothing. What
   * else it waits for must not rest on any step that may be holding its items back.
   */
  private synchronized boolean startsWithout(String step, String source) {
    if (!waitsFor.containsKey(step)) {
      return false;
    }
    Set<String> others = new HashSet<>(waitsFor.get(step));
    others.remove(source);
    return withEarlier(others).stream()
        .filter(name -> of(name).temporaries() != null && !of(name).hasEnded())
        .noneMatch(
            name -> byName.values().stream().anyMatch(later -> later.step().from().contains(name)));
  }

  /** These steps, and all that they wait for. */
  private Set<String> withEarlier(Set<String> steps) {
    Set<String> reached = new HashSet<>(steps);
    for (Queue<String> next = new ArrayDeque<>(reached); !next.isEmpty(); ) {
      requireNonNull(waitsFor.get(next.remove())).stream().filter(reached::add).forEach(next::add);
    }
    return reached;
  }
}
