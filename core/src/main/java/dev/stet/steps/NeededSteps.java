package dev.stet.steps;

import dev.stet.dependency.OtherSteps;
import dev.stet.files.Faults;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.OnFailure;
import dev.stet.job.StetException;
import dev.stet.recipe.RecipeFiles;
import dev.stet.settings.Keys;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps whose outputs a step reads by name. It learns them from {@code needs}, from the paths
 * in its recipe, and from the dependencies of its items.
 */
public final class NeededSteps implements OtherSteps {
  private final Step step;
  private final PipelineState pipeline;
  private final Consumer<String> warn;

  /** The files of the recipe that are, or may come to be, outputs of other steps. */
  private final List<PipelineState.Place> inRecipe = new ArrayList<>();

  /** The steps whose outputs an item has used, or looked for, while they were at work. */
  private final Set<StepOutputs> readAtWork = ConcurrentHashMap.newKeySet();

  /** Whether the recipe or {@code after} names a temporary output. */
  private boolean namesTemporary;

  /** Those of them whose end the step does not follow yet. */
  final Queue<StepOutputs> newlyRead = new ConcurrentLinkedQueue<>();

  public NeededSteps(Step step, PipelineState pipeline, Consumer<String> warn) {
    this.step = step;
    this.pipeline = pipeline;
    this.warn = warn;
  }

  /** What the step's dependencies are told. A step on its own has nothing to ask. */
  public OtherSteps forDependencies() {
    return pipeline.hasSeveralSteps() ? this : NONE;
  }

  /** Takes the steps that make the files of the recipe as needed. */
  public void learnFrom(RecipeFiles recipe) throws IOException {
    learnTemporary(recipe);
    if (!pipeline.hasSeveralSteps() || !pipeline.followsWork()) {
      return;
    }
    Path directory = RealPaths.of(step.settings().directory());
    for (String path : recipe.possiblePaths()) {
      pipeline
          .placesOf(step.name(), Names.whole(Names.resolve(directory, path).normalize()), true)
          .stream()
          .filter(place -> mayWaitFor(place.step()))
          .forEach(inRecipe::add);
    }
  }

  private void learnTemporary(RecipeFiles recipe) throws IOException {
    if (pipeline.temporaries().isEmpty()) {
      return;
    }
    recipe
        .wordsOfProbe()
        .forEach(
            word ->
                refuseIfTemporary(
                    "probe",
                    "it runs every time",
                    word,
                    "Name the file in depends, or turn temporary off."));
    step.settings()
        .get(Keys.ROWS)
        .ifPresent(
            sheet ->
                refuseIfTemporary(
                    "rows", "every run reads it", Names.whole(sheet), "Turn temporary off."));
    List<String> paths = new ArrayList<>(recipe.possiblePaths());
    paths.addAll(recipe.wordsOfAfter());
    for (String path : paths) {
      for (PipelineState.Place place : temporaryPlaces(path)) {
        place.temporaries().noteReadByName(step.name());
        namesTemporary = true;
      }
    }
  }

  private void refuseIfTemporary(String setting, String use, String path, String wayOn) {
    List<PipelineState.Place> places = temporaryPlaces(path);
    if (!places.isEmpty()) {
      throw StetException.invalid(
          setting,
          use
              + ", but "
              + path
              + " is removed, since the step "
              + places.getFirst().step().step().name()
              + " is temporary. "
              + wayOn);
    }
  }

  /** Whether the recipe can be worked out before the other steps are open. */
  public boolean isEmpty() {
    return step.needs().isEmpty() && inRecipe.isEmpty() && !namesTemporary;
  }

  public boolean makesRecipeFile() {
    return !inRecipe.isEmpty();
  }

  /** Whether one of them has work to do. That work may change this step's recipe or inputs. */
  public boolean haveWork() throws IOException, InterruptedException {
    boolean any = false;
    for (String name : names()) {
      any |= pipeline.planned(name).isBusy();
    }
    return any;
  }

  /** Waits until they have ended, and warns if this step goes on in spite of unfinished work. */
  public void await() throws IOException, InterruptedException {
    for (String name : names()) {
      pipeline.of(name).await(true);
      warnIfGoingOn(pipeline.of(name));
    }
  }

  /** Waits for the one step that a cause names. */
  public void await(Upstream cause) throws IOException, InterruptedException {
    pipeline.of(cause.step()).await(true);
  }

  /** Unfinished work that an item waits for, unless a trace shows what the item reads. */
  public @Nullable Upstream owed() {
    return firstOf(StepOutputs::owed);
  }

  /** Unfinished work that every item waits for. */
  public @Nullable Upstream owedToAll() {
    Upstream cause = firstOf(StepOutputs::owedEffects);
    for (PipelineState.Place file : inRecipe) {
      if (cause == null) {
        cause = counting(file.step().writerOf(file.name(), Extent.TREE, System.nanoTime()));
      }
    }
    return cause;
  }

  @Override
  public @Nullable Upstream writerOf(String path, Extent extent, long since) {
    Upstream first = null;
    for (PipelineState.Place place :
        pipeline.followsWork()
            ? pipeline.placesOf(step.name(), path, extent != Extent.FILE)
            : List.<PipelineState.Place>of()) {
      Upstream cause = isOwn(place.step()) ? null : writerAt(place, path, extent, since);
      first = first == null ? cause : first;
    }
    return first;
  }

  private @Nullable Upstream writerAt(
      PipelineState.Place place, String path, Extent extent, long since) {
    if (!mayWaitFor(place.step())) {
      if (extent == Extent.FILE && pipeline.hasFile(place)) {
        warn.accept(
            "it reads outputs of the step "
                + place.step().step().name()
                + ", which comes after it, so its results may be a run behind: they use the outputs of the previous run. Have it read the outputs of earlier steps only.");
      }
      return null;
    }
    try {
      StepOutputs other = pipeline.planned(place.step().step().name());
      noteIfTemporary(path, extent);
      if (other.wasBusyAfter(since) && readAtWork.add(other)) {
        newlyRead.add(other);
      }
      return extent == Extent.NOTHING
          ? null
          : counting(other.writerOf(place.name(), extent, since));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new UncheckedIOException(new InterruptedIOException());
    }
  }

  @Override
  public @Nullable Upstream lacked(String path, Extent extent, long since) {
    return noteIfTemporary(path, extent).stream()
        .map(place -> place.temporaries().lacked(place.name(), extent, since))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  @Override
  public void keepOnDisk(String path) {
    for (PipelineState.Place place : temporaryPlaces(path)) {
      if (hasFile(path)) {
        place.temporaries().itemsAt(place.name(), Extent.FILE).forEach(Temporaries.Item::keep);
      }
    }
  }

  @Override
  public @Nullable Versions outputAt(String path) {
    for (PipelineState.Place place : temporaryPlaces(path)) {
      Versions output = place.temporaries().versionsOf(place.name());
      if (output != null) {
        return output;
      }
    }
    return null;
  }

  @Override
  public List<String> namesIn(String folder) {
    return temporaryPlaces(folder).stream()
        .flatMap(place -> place.temporaries().namesIn(place.name()).stream())
        .distinct()
        .toList();
  }

  /** Where a path from the job's folder lies among the outputs of earlier temporary steps. */
  List<PipelineState.Place> temporaryPlaces(String path) {
    if (pipeline.temporaries().isEmpty()) {
      return List.of();
    }
    return pipeline
        .temporaryPlaces(step.name(), Names.resolve(step.settings().directory(), path))
        .stream()
        .filter(place -> mayWaitFor(place.step()))
        .toList();
  }

  /** If these are temporary outputs, their steps hear that this one reads them. */
  private List<PipelineState.Place> noteIfTemporary(String path, Extent extent) {
    List<PipelineState.Place> places = extent == Extent.NOTHING ? List.of() : temporaryPlaces(path);
    if (!places.isEmpty() && (hasFile(path) || hasFolder(path))) {
      places.forEach(place -> place.temporaries().noteReadByName(step.name()));
    }
    return places;
  }

  @Override
  public boolean wereAtWorkAfter(long time) {
    return Stream.concat(step.from().stream().map(pipeline::of), readAtWork.stream())
        .anyMatch(other -> other.wasBusyAfter(time));
  }

  @Override
  public boolean isKept(String path) {
    return pipeline.placesOf(step.name(), path, false).stream()
        .anyMatch(place -> Faults.getUnchecked(place.step()::ofGoneInputs).contains(place.name()));
  }

  /** Returns null for failed work, if the step goes on with the last good outputs. */
  @Nullable Upstream counting(@Nullable Upstream cause) {
    return cause != null && cause.isFinal() && usesLastGood() ? null : cause;
  }

  boolean usesLastGood() {
    return step.settings().get(Keys.ON_FAILURE) == OnFailure.CONTINUE;
  }

  void warnIfGoingOn(StepOutputs ended) {
    Upstream owed = ended.owed();
    if (owed != null && usesLastGood()) {
      warn.accept(
          "it goes on with the last good outputs of "
              + ended.step().name()
              + (ended.temporaries() == null ? "" : ", as far as they are on disk")
              + ", though "
              + owed.note());
    }
  }

  private Set<String> names() {
    Set<String> names = new LinkedHashSet<>(pipeline.followsWork() ? step.needs() : List.of());
    inRecipe.forEach(file -> names.add(file.step().step().name()));
    return names;
  }

  private @Nullable Upstream firstOf(Function<StepOutputs, @Nullable Upstream> question) {
    for (String name : step.needs()) {
      Upstream cause = pipeline.followsWork() ? counting(question.apply(pipeline.of(name))) : null;
      if (cause != null) {
        return cause;
      }
    }
    return null;
  }

  private boolean mayWaitFor(StepOutputs other) {
    return !isOwn(other) && pipeline.letWait(step.name(), other.step().name());
  }

  private boolean isOwn(StepOutputs other) {
    return other.step().name().equals(step.name());
  }
}
