package dev.stet.dependency;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.report.DependencyStatus;
import dev.stet.store.Input;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells {@code why} what an item depends on, and which items depend on a path. */
public final class DependencyExplainer {
  private final JobDependencies job;
  private final DependencyPaths paths;
  private final DependencyCheck check;

  DependencyExplainer(JobDependencies job, DependencyCheck check) {
    this.job = job;
    this.check = check;
    paths = job.files.paths;
  }

  /** Describes dependencies, with the job's own first. */
  public List<DependencyStatus> describe(Input input, Dependencies recorded) throws IOException {
    Map<String, Change> changes = new HashMap<>();
    check
        .check(input, recorded, Long.MIN_VALUE)
        .changes()
        .forEach(change -> changes.put(change.was.key(), change));
    List<Dependency> facts = recorded.all(job.sets);
    check
        .unrecordedNamed(input, recorded)
        .forEach(file -> facts.add(Dependency.at(file.name(), file.role())));
    Set<DependencyStatus> all = new LinkedHashSet<>();
    for (Dependency each : facts) {
      Change change = changes.get(each.key());
      if (each.kind() == Dependency.Kind.VARIABLES) {
        addVariables(each, change, all);
      } else {
        all.add(
            new DependencyStatus(
                paths.show(each.name()), aspect(each.kind()), each.isSystem(), change != null));
      }
    }
    return all.stream()
        .sorted(
            Comparator.comparing(DependencyStatus::system)
                .thenComparing(each -> each.path().startsWith("/"))
                .thenComparing(DependencyStatus::path))
        .toList();
  }

  /** Returns a test of whether an item depends on this path. */
  public Predicate<Dependencies> dependsOn(String path) {
    Set<String> places = Set.copyOf(List.of(paths.path(paths.nameOf(path)), paths.real(path)));
    Predicate<Dependency> isIt =
        each ->
            each.kind() != Dependency.Kind.WRITTEN
                && each.isAboutPath()
                && places.contains(paths.path(each.name()));
    Map<Long, Boolean> bySet = new HashMap<>();
    return recorded ->
        recorded.own().stream().anyMatch(isIt)
            || bySet.computeIfAbsent(
                recorded.shared(),
                id -> DependencySet.membersOf(id, job.sets).stream().anyMatch(isIt));
  }

  private void addVariables(Dependency fact, @Nullable Change change, Set<DependencyStatus> into) {
    List<String> before = requireNonNullElse(DependencySet.textsOf(fact, job.sets), List.of());
    List<String> now = change == null ? before : requireNonNull(change.now.texts());
    for (String text : Stream.concat(before.stream(), now.stream()).toList()) {
      into.add(
          new DependencyStatus(
              CountedVariables.nameIn(text),
              DependencyStatus.Aspect.VARIABLE,
              false,
              before.contains(text) != now.contains(text)));
    }
  }

  private static DependencyStatus.Aspect aspect(Dependency.Kind kind) {
    return switch (kind) {
      case FILE, EXECUTABLE, WRITTEN, TEXT -> DependencyStatus.Aspect.CONTENT;
      case ABSENT -> DependencyStatus.Aspect.ABSENCE;
      case FOLDER -> DependencyStatus.Aspect.FOLDER;
      case LINK -> DependencyStatus.Aspect.LINK;
      case NAMES, BUSY_NAMES, OTHER_NAMES -> DependencyStatus.Aspect.NAMES;
      case SIDECARS -> DependencyStatus.Aspect.SIDECARS;
      case VARIABLES -> DependencyStatus.Aspect.VARIABLE;
      case PROGRAM -> DependencyStatus.Aspect.PROGRAM;
      case PLACE -> DependencyStatus.Aspect.PLACE;
    };
  }
}
