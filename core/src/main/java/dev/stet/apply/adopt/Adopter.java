package dev.stet.apply.adopt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.apply.OutputOwners;
import dev.stet.apply.adopt.AdoptionCheck.Adopted;
import dev.stet.apply.adopt.AdoptionCheck.Decision;
import dev.stet.apply.adopt.AdoptionCheck.Stays;
import dev.stet.dependency.Change;
import dev.stet.dependency.Dependencies;
import dev.stet.dependency.DependencyCheck;
import dev.stet.dependency.DependencyInference;
import dev.stet.dependency.DependencySet;
import dev.stet.dependency.SetSharing;
import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.CurrentRecipe;
import dev.stet.plan.DueItem;
import dev.stet.plan.OutputNames;
import dev.stet.plan.Reporter;
import dev.stet.plan.WorkPlan;
import dev.stet.process.Cancellation;
import dev.stet.report.Failure;
import dev.stet.report.Progress;
import dev.stet.report.Result;
import dev.stet.store.Output;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Records existing outputs as current, where nothing speaks against that. It needs the lock. */
public final class Adopter {

  private static final int MOST_NAMED = 8;

  private final Manifest manifest;
  private final AdoptionCheck check;
  private final PublishedValidator validator;
  private final OutputOwners owners;
  private final Reporter reporter;
  private final Map.@Nullable Entry<String, Long> newestRecipeFile;
  private final DependencyInference inference;
  private final Set<String> accepted = new LinkedHashSet<>();
  private final SetSharing sharing;
  private final Set<String> finished = new HashSet<>();
  private final Set<Long> recipesNamed = new HashSet<>();
  private long olderThanRecipe;
  private long unlearned;

  /** {@code recipeFiles} has the mtime of each file of the recipe, in milliseconds. */
  public Adopter(
      Manifest manifest,
      AdoptionCheck check,
      PublishedValidator validator,
      OutputOwners owners,
      Map<String, Long> recipeFiles,
      DependencyInference inference,
      Reporter reporter) {
    this.inference = inference;
    sharing = new SetSharing(manifest.dependencySets(), manifest::put);
    this.manifest = manifest;
    this.check = check;
    this.validator = validator;
    this.owners = owners;
    this.reporter = reporter;
    newestRecipeFile =
        recipeFiles.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(null);
  }

  /** Returns the keys of the items that it adopted. */
  public Set<String> adopt(WorkPlan plan, Readers readers, Cancellation cancellation)
      throws IOException, InterruptedException {
    List<DueItem> due = plan.survey().due();
    reporter.meter().begin(Progress.Phase.WORKING, due.size(), plan.survey().dueBytes());
    int step = 64 * readers.count();
    for (int start = 0; start < due.size(); start += step) {
      List<DueItem> batch = due.subList(start, Math.min(due.size(), start + step));
      Decision[] decisions = new Decision[batch.size()];
      cancellation.run(
          () -> readers.forEach(decisions.length, 1, i -> decisions[i] = judge(batch.get(i))));
      cancellation.check();
      for (int i = 0; i < decisions.length; i++) {
        record(
            batch.get(i),
            decisions[i] instanceof Adopted adopted
                ? claim(batch.get(i), adopted.entry(), plan.outputNames())
                : decisions[i]);
      }
      manifest.flush();
    }
    if (!accepted.isEmpty()) {
      reporter.notice(
          "these changes are accepted as making no difference to the outputs: "
              + accepted.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
              + (accepted.size() > MOST_NAMED ? ", and more." : "."));
    }
    if (unlearned > 0) {
      reporter.notice(
          check.check().policy().canTry()
              ? "the next apply tries one item, to learn which other files the command reads."
              : "stet has not seen which other files the command reads, and learns that only when an item is redone. Until then, list such files in depends.");
    }
    if (olderThanRecipe > 0) {
      reporter.warn(
          requireNonNull(newestRecipeFile).getKey()
              + " is part of the recipe, and is newer than "
              + olderThanRecipe
              + " of the adopted outputs. If that edit changes the outputs, redo them with `stet apply --force`.");
    }
    return finished;
  }

  private Decision judge(DueItem item) {
    try {
      Decision decision = check.judge(item);
      Optional<Failure> failure =
          decision instanceof Adopted
              ? validator.validate(item.input(), check.destination().mainOutput(item.key()))
              : Optional.empty();
      return failure.isPresent() ? new Stays(failure.get().error()) : decision;
    } catch (IOException e) {
      return new Stays("cannot read " + Causes.describe(e));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return new Stays("it was interrupted");
    }
  }

  /** Claims the outputs for the item, less the sidecars that are outputs of other items. */
  private Decision claim(DueItem item, Entry entry, OutputNames names) throws IOException {
    String main = check.destination().mainOutput(item.key());
    if (names.contested().contains(main)) {
      return new Stays(main + " is recorded as the output of another input");
    }
    Set<String> recorded =
        item.entry().outputs().stream().map(Output::name).collect(Collectors.toSet());
    List<Output> own = new ArrayList<>();
    for (Output output : entry.outputs()) {
      if (Names.isWithin(output.name(), main)
          || recorded.contains(output.name())
          || !owners.isOwned(output.name())) {
        own.add(output);
      }
    }
    try {
      owners.claim(item.entry(), own, _ -> {});
    } catch (FileSystemException e) {
      return new Stays(Causes.describe(e));
    }
    return new Adopted(entry.with(own));
  }

  private void record(DueItem item, Decision decision) throws IOException {
    switch (decision) {
      case Adopted(Entry entry) -> adopt(item, entry);
      case Stays(String why) -> {
        if (item.entry().made() != null) {
          manifest.put(item.entry().distrusted());
        }
        reporter.item(item.report(Result.PLANNED, List.of(), why));
      }
    }
  }

  /**
   * If the recipe has changed, that is what the user vouches for, and any other change stays one.
   */
  private void adopt(DueItem item, Entry entry) throws IOException {
    CurrentRecipe recipe = check.check().recipe();
    Entry.Made before = item.entry().made();
    boolean forRecipe = before != null && !recipe.matches(before);
    Dependencies recorded = item.entry().dependencies();
    DependencyCheck.Verdict verdict =
        check
            .check()
            .dependencies()
            .check(
                item.input(), recorded, forRecipe ? requireNonNull(before).at() : Long.MIN_VALUE);
    List<Change> changes =
        verdict.changes().stream()
            .filter(change -> !forRecipe || inference.isOfRecipe(change))
            .toList();
    manifest.put(recipe.recipe());
    manifest.put(
        entry.with(
            sharing.share(
                inference.adopt(requireNonNullElse(verdict.refreshed(), recorded), changes))));
    DependencySet harmless = inference.noteHarmless(changes);
    if (harmless != null) {
      manifest.put(harmless);
    }
    if (forRecipe && recipesNamed.add(requireNonNull(before).recipe())) {
      manifest
          .recipe(before.recipe())
          .ifPresent(
              old ->
                  recipe
                      .recipe()
                      .changesFrom(old)
                      .forEach(change -> accept("the recipe's " + change.part())));
    } else if (!forRecipe && before != null) {
      changes.stream()
          .filter(change -> !change.isUnlearned())
          .forEach(change -> accept(change.text()));
    }
    unlearned += verdict.changes().contains(Change.UNLEARNED) ? 1 : 0;
    Optional<Change> left =
        verdict.changes().stream()
            .filter(change -> change.isCertain() && !changes.contains(change))
            .findFirst();
    if (left.isPresent()) {
      reporter.item(item.report(Result.PLANNED, List.of(), left.get().text()));
      return;
    }
    reporter.item(item.report(Result.ADOPTED, entry.outputNames(), null));
    finished.add(item.key());
    olderThanRecipe += isOlderThanRecipe(entry) ? 1 : 0;
  }

  private void accept(String change) {
    if (accepted.size() <= MOST_NAMED) {
      accepted.add(change);
    }
  }

  private boolean isOlderThanRecipe(Entry entry) {
    return newestRecipeFile != null
        && !entry.outputs().isEmpty()
        && requireNonNull(entry.made()).at() < newestRecipeFile.getValue();
  }
}
