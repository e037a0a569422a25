package dev.stet.inspect;

import dev.stet.dependency.Dependencies;
import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.plan.Finding;
import dev.stet.plan.ItemCheck;
import dev.stet.recipe.Recipe;
import dev.stet.report.Explanation;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.Tracing;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.Reading;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Explains one item for {@code why}. It uses the plan's own check, so the two cannot disagree. */
public record Explainer(
    ItemLookup lookup, ItemCheck check, Reports reports, boolean traced, EarlierItems earlier) {
  private static final int DOUBTS_SHOWN = 5;

  /** Explains an item of an earlier step. */
  @FunctionalInterface
  public interface EarlierItems {
    Optional<Explanation> explain(Upstream item) throws IOException, InterruptedException;
  }

  /** Explains the item with this key, if there is one. */
  public Optional<Explanation> explain(String key) throws IOException, InterruptedException {
    List<ItemLookup.Match> matches = lookup.ofKey(key);
    return matches.isEmpty()
        ? Optional.empty()
        : Optional.of(explain(matches.getFirst(), List.of()));
  }

  /** Explains the item that a path stands for. Of several, it takes the first that needs work. */
  public Optional<Explanation> explain(Path given) throws IOException, InterruptedException {
    List<ItemLookup.Match> matches = lookup.find(given);
    ItemLookup.Match match =
        matches.size() < 2
            ? matches.stream().findFirst().orElse(null)
            : matches.stream().filter(this::isDue).findFirst().orElse(matches.getFirst());
    // Finding dependents takes a pass over all records, which a job without dependencies is spared.
    boolean mayHaveDependents =
        match == null
            || traced
            || match.entry() == null
            || !match.entry().dependencies().isEmpty()
            || check.dependencies().isInUse();
    List<String> dependents =
        mayHaveDependents
            ? dependents(
                match == null ? given : lookup.scope().source().locate(ItemKey.path(match.key())))
            : List.of();
    if (match != null) {
      return Optional.of(explain(match, dependents));
    }
    return dependents.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Explanation(
                Names.whole(given),
                false,
                Optional.empty(),
                List.of(),
                List.of(),
                Optional.empty(),
                Optional.empty(),
                List.of(),
                Optional.empty(),
                List.of(),
                dependents,
                reports.step(),
                Map.of(),
                Optional.empty()));
  }

  private boolean isDue(ItemLookup.Match match) {
    return match.input() == null
        || match.entry() == null
        || check.examine(match.input(), match.entry(), null) instanceof DueItem;
  }

  private List<String> dependents(Path file) throws IOException {
    Predicate<Dependencies> dependsOnIt =
        check.dependencies().explainer().dependsOn(Names.whole(file));
    List<String> dependents = new ArrayList<>();
    reports
        .manifest()
        .forEach(
            entry -> {
              if (dependsOnIt.test(entry.dependencies())) {
                dependents.add(ItemKey.show(entry.key()));
              }
            });
    return dependents;
  }

  private Explanation explain(ItemLookup.Match match, List<String> dependents)
      throws IOException, InterruptedException {
    Entry entry = match.entry() != null ? match.entry() : Entry.waiting(match.key());
    Input input = match.input();
    List<String> notes = new ArrayList<>();
    boolean selected = input != null || lookup.scope().selects(entry);
    Finding finding = input == null ? null : check.examine(input, entry, null);
    DueItem due = finding instanceof DueItem found ? found : null;
    Optional<Reason> reason =
        input != null ? reason(due, notes) : selected ? Optional.of(Reason.GONE) : Optional.empty();
    Reading current =
        input == null
                || input.problem() != null
                || (due != null && due.waitsFor() != null && input.origin() == Input.Origin.LISTING)
            ? null
            : read(input, notes);
    if (input != null && current != null && entry.made() != null) {
      noteChange(current.changeSince(entry.made().reading(), input), reason.isPresent(), notes);
    }
    if (!selected) {
      notes.add("check include, exclude and match in the job file");
    }
    if (input == null
        && entry.status() == Entry.Status.KEPT
        && entry.outputs().stream()
            .anyMatch(output -> lookup.destination().exists(output.name()))) {
      notes.add("its outputs were kept. `stet clean` lists them, and can remove them.");
    }
    if (input != null
        && entry.made() != null
        && check.policy().temporary()
        && !entry.outputs().stream()
            .allMatch(output -> lookup.destination().exists(output.name()))) {
      notes.add(
          "its output is temporary and has been removed. It is made again when a later item needs it.");
    }
    if (entry.dependencies().coverage().tracing() == Tracing.UNTRACED) {
      notes.add(
          "it is untraced: stet could not see which files its command read. It checks only the files that the job names, that the command reported, or that other items read.");
    }
    if (finding instanceof Finding.Fresh fresh) {
      fresh.doubts().stream()
          .limit(DOUBTS_SHOWN)
          .forEach(
              doubt -> notes.add("it is in doubt and may be out of date, since " + doubt.text()));
    }
    Recipe recipe = check.recipe().recipe();
    List<RecipeChange> changes =
        entry.made() == null || check.recipe().matches(entry.made())
            ? List.of()
            : reports
                .manifest()
                .recipe(entry.made().recipe())
                .map(recipe::changesFrom)
                .orElse(List.of());
    return new Explanation(
        ItemKey.path(match.key()),
        selected,
        reason,
        List.copyOf(notes),
        input == null
            ? List.of()
            : input.isGroup()
                ? input.group().stream().map(Input::path).toList()
                : input.members().stream().map(Input.Member::name).toList(),
        reports.lineage(entry),
        Optional.ofNullable(current).map(reading -> Reports.fingerprint(reading, recipe.id())),
        changes,
        reports.failing(entry),
        input == null || entry.made() == null
            ? List.of()
            : check.dependencies().explainer().describe(input, entry.dependencies()),
        dependents,
        reports.step(),
        ItemKey.each(match.key()),
        due == null || due.waitsFor() == null ? Optional.empty() : earlier.explain(due.waitsFor()));
  }

  private static Optional<Reason> reason(@Nullable DueItem due, List<String> notes) {
    if (due == null) {
      return Optional.empty();
    }
    if (due.note() != null) {
      notes.add(due.note());
    }
    if (due.deferred()) {
      notes.add(
          "it was modified within the time that settle gives, so it is deferred to a later run");
    }
    return Optional.of(due.reason());
  }

  private void noteChange(@Nullable String change, boolean due, List<String> notes) {
    if (change != null && !change.isEmpty() && !notes.contains(change)) {
      notes.add(change);
    }
    if (change != null && !due) {
      notes.add(
          "its content changed, but its size and times did not, so check = "
              + check.policy().check().name().toLowerCase(Locale.ROOT)
              + " would skip it. `stet verify --repair` makes the next run redo it.");
    }
  }

  private @Nullable Reading read(Input input, List<String> notes) {
    try {
      return lookup.scope().source().read(input, null);
    } catch (IOException e) {
      notes.add("it cannot be read now: " + Causes.of(e));
      return null;
    }
  }
}
