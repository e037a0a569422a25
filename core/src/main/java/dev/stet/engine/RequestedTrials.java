package dev.stet.engine;

import dev.stet.job.StetException;
import dev.stet.plan.DueItem;
import dev.stet.plan.Survey;
import dev.stet.process.Cancellation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Does what {@code stet try} asks. Each step is tried on what the steps before it have on record.
 *
 * @param steps surveyed, and each after those that it waits for
 */
record RequestedTrials(
    List<OpenStep> steps, Request.TrialRequest request, Cancellation cancellation) {
  void run() throws IOException, InterruptedException {
    Map<FileStep, List<DueItem>> chosen = choose();
    List<StepThread> serving = new ArrayList<>();
    try {
      for (OpenStep open : steps) {
        if (open instanceof FileStep step && step.isSurveyed()) {
          List<DueItem> items = chosen.getOrDefault(step, List.of());
          int count = request.paths().isEmpty() ? request.count() : items.size();
          step.reports.time(() -> step.jobWork().tryItems(items, count));
          if (step.remakes != null) {
            serving.add(StepThread.start(() -> step.reports.time(step::serveTrials)));
          }
        }
      }
    } finally {
      steps.forEach(step -> step.end(null));
      StepThread.awaitAll(serving, cancellation);
    }
  }

  private Map<FileStep, List<DueItem>> choose() throws IOException, InterruptedException {
    List<FileStep> some =
        steps.stream()
            .filter(FileStep.class::isInstance)
            .map(FileStep.class::cast)
            .filter(step -> step.settings.canBeTried() && step.isSurveyed())
            .toList();
    if (some.isEmpty()) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          "only a job with out and without undo can be tried. Any other job has effects outside out, and a trial must change nothing.");
    }
    Set<Path> unknown = new LinkedHashSet<>(request.paths());
    boolean anyDue =
        some.stream()
            .flatMap(step -> step.surveyed().survey().due().stream())
            .anyMatch(item -> item.entry().made() != null);
    Map<FileStep, List<DueItem>> chosen = new HashMap<>();
    for (FileStep step : some) {
      chosen.put(
          step,
          step.reports.timed(
              () -> request.paths().isEmpty() ? picked(step, anyDue) : named(step, unknown)));
    }
    if (!unknown.isEmpty()) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          unknown.iterator().next()
              + " is neither an input nor an output that can be tried. `stet lineage` lists them.");
    }
    return chosen;
  }

  /** The items that the paths stand for. Each path that is this step's leaves {@code unknown}. */
  private List<DueItem> named(FileStep step, Set<Path> unknown)
      throws IOException, InterruptedException {
    Map<String, DueItem> items = new LinkedHashMap<>();
    for (Path path : request.paths()) {
      for (DueItem item : step.job().lookup().forced(path)) {
        if (item.entry().made() != null) {
          unknown.remove(path);
          items.putIfAbsent(item.key(), item);
        }
      }
    }
    return List.copyOf(items.values());
  }

  /** The due items with the quickest first, or a sample if no step has any. */
  private List<DueItem> picked(FileStep step, boolean anyDue)
      throws IOException, InterruptedException {
    Survey survey = step.surveyed().survey();
    return anyDue
        ? survey.due().stream()
            .sorted(Comparator.comparingLong(survey.durations()::millisFor))
            .toList()
        : step.cancellation.interruptibly(() -> step.job().lookup().sample(request.count()));
  }
}
