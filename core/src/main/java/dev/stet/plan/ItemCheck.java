package dev.stet.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.Change;
import dev.stet.dependency.Coverage;
import dev.stet.dependency.Dependencies;
import dev.stet.dependency.DependencyCheck;
import dev.stet.files.Causes;
import dev.stet.manifest.Entry;
import dev.stet.report.Reason;
import dev.stet.store.Destination;
import dev.stet.store.GroupChanges;
import dev.stet.store.Input;
import dev.stet.store.Output;
import dev.stet.store.OutputCheck;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the facts that the verdicts on one item need, and reads no more than that.
 *
 * @param isAlwaysDue which items have yet to run for {@code always}, by their keys. It is null
 *     without that.
 */
public record ItemCheck(
    Source source,
    Destination destination,
    CurrentRecipe recipe,
    DependencyCheck dependencies,
    CheckPolicy policy,
    InputRules rules,
    EarlierSteps earlier,
    @Nullable Predicate<String> isAlwaysDue) {

  /** Whether the {@link FreshShortcut} can show that an item is fresh. */
  boolean allowsShortcut() {
    return !policy.options().readAll()
        && !source.hasExactStamps()
        && isAlwaysDue == null
        && !policy.options().force()
        && earlier.owed(false) == null
        && !dependencies.namesFiles();
  }

  /** {@code known} is a reading of the input that has just been taken, if there is one. */
  public Finding examine(Input input, Entry entry, @Nullable Reading known) {
    boolean forced =
        policy.options().force()
            || (policy.options().forced() == RunOptions.Force.WHAT_FOLLOWS
                && earlier.followsWork(input));
    Reason reason = Verdicts.withoutReading(entry, input, recipe, forced);
    if (reason == null && isAlwaysDue != null && isAlwaysDue.test(input.key())) {
      reason = Reason.ALWAYS;
    }
    Upstream ofInput = earlier.writerOf(input);
    Upstream ofOthers = otherCause(input, entry);
    if (ofInput != null || ofOthers != null) {
      Reason certain =
          ofInput != null && reason != null && Verdicts.isOfInput(reason) ? null : reason;
      return waiting(input, entry, certain, ofOthers == null)
          .waitingFor(requireNonNullElse(ofInput, ofOthers));
    }
    if (reason == null) {
      return compare(input, entry, mustRead(input, entry), known, false);
    }
    Entry.Rewrite rewrite = entry.rewrite();
    if (reason == Reason.RETRY
        && rewrite != null
        && rewrite.recipe() == recipe.id()
        && input.problem() == null) {
      return rewritten(input, entry, rewrite);
    }
    return due(
        input,
        entry,
        reason,
        null,
        reason == Reason.MEMBERS
            ? GroupChanges.of(requireNonNull(entry.made()).reading(), input).describe()
            : input.problem());
  }

  /**
   * Reads an input for several items. It returns null on a failure, which each of them then meets.
   */
  @Nullable Reading tryRead(Input input, Entry entry) {
    try {
      return read(input, requireNonNull(entry.made()).reading(), false);
    } catch (IOException _) {
      return null;
    }
  }

  /** An item with a reading is {@link DueItem#isHeld held} if that is of the rewritten content. */
  private DueItem rewritten(Input input, Entry entry, Entry.Rewrite rewrite) {
    try {
      Reading found = source.read(input, null);
      return due(
          input,
          entry,
          Reason.RETRY,
          found,
          found.whole().equals(rewrite.content())
              ? "it will not run, since its command rewrote this input"
              : null);
    } catch (IOException e) {
      return due(input, entry, Reason.RETRY, null, "cannot read " + Causes.describe(e));
    }
  }

  /** The unfinished work of another step that the item reads by name, or may read. */
  private @Nullable Upstream otherCause(Input input, Entry entry) {
    // A result that read too early can be discarded, but an effect cannot.
    boolean readsAreKnown =
        dependencies.isTraced()
            && (entry.made() == null
                ? policy.canTry()
                : entry.dependencies().coverage() == Coverage.FULL);
    Upstream owed = earlier.owed(readsAreKnown);
    try {
      return owed != null ? owed : dependencies.waitsFor(input, entry.dependencies());
    } catch (IOException _) {
      // The check of the dependencies meets the same fault, and reports it.
      return null;
    }
  }

  /** The input is not read, since it may yet change. The reasons that hold in any case are kept. */
  private DueItem waiting(Input input, Entry entry, @Nullable Reason certain, boolean canCompare) {
    if (certain == null
        && canCompare
        && compare(input, entry, false, null, true) instanceof DueItem due) {
      return due;
    }
    return due(input, entry, requireNonNullElse(certain, Reason.UPSTREAM), null, null);
  }

  /**
   * A source may take a group's members or a known object from the record, unless that is
   * distrusted.
   */
  private Reading read(Input input, Reading recorded, boolean auditing) throws IOException {
    boolean whole =
        auditing || policy.options().readAll() || Verdicts.isOverdue(recorded.readAt(), policy);
    return source.read(
        input,
        whole && (input.isGroup() || source.hasExactStamps()) ? recorded.distrusted() : recorded);
  }

  /** Compares an entry's outputs with their records, unless {@code check-outputs} is off. */
  public OutputCheck checkOutputs(Entry entry) {
    if (entry.status() == Entry.Status.DAMAGED) {
      return new OutputCheck(
          entry.outputs().isEmpty()
              ? "its output is not in out"
              : "an output was found to be wrong",
          null);
    }
    if (destination.hasOutputs() && entry.outputs().isEmpty() && !policy.optionalOutput()) {
      return new OutputCheck("it made no output, and the job no longer has optional-output", null);
    }
    if (!destination.hasOutputs() || !policy.checkOutputs()) {
      return OutputCheck.INTACT;
    }
    List<Output> outputs = entry.outputs();
    if (policy.temporary()
        && entry.mayBeRemoved()
        && !outputs.stream().map(Output::name).allMatch(destination::exists)) {
      // A kill may have left some of them. All are made again before any is used.
      return OutputCheck.INTACT;
    }
    return destination.check(outputs, policy.options().readAll());
  }

  /** Examines a fresh item again, this time by reading its input. */
  Finding audit(Finding.Fresh fresh, @Nullable Reading known) {
    Finding finding = compare(fresh.input(), fresh.entry(), true, known, true);
    return finding instanceof Finding.Fresh again && fresh.refreshed()
        ? new Finding.Fresh(again.input(), again.entry(), true, true, again.doubts())
        : finding;
  }

  /** About how many bytes examining the item will read. */
  long bytesToRead(Input input, Entry entry) {
    return !source.hasExactStamps()
            && Verdicts.withoutReading(entry, input, recipe, policy.options().force()) == null
            && mustRead(input, entry)
            && earlier.owed(true) == null
        ? input.stamp().size()
        : 0;
  }

  /** Whether an item that {@code --only} leaves out may need work, going by stamps alone. */
  boolean mayBeDue(Input input, Entry entry) {
    Entry.Made made = entry.made();
    return made == null
        || Verdicts.withoutReading(entry, input, recipe, false) != null
        || !made.reading().stamp().sameStat(input.stamp())
        || checkDependencies(input, made).change() != null
        || checkOutputs(entry).fault() != null;
  }

  /**
   * Whether an item that {@code --only} leaves out is known to need work, and not for a failure.
   */
  boolean isKnownDue(Input input, Entry entry) {
    return entry.failures() == null
        && (policy.options().force()
            || Verdicts.withoutReading(entry, input, recipe, false) != null
            || checkDependencies(input, requireNonNull(entry.made())).change() != null);
  }

  private DependencyCheck.Verdict checkDependencies(Input input, Entry.Made made) {
    try {
      return dependencies.check(input, made.dependencies(), Long.MIN_VALUE);
    } catch (IOException e) {
      return new DependencyCheck.Verdict(
          List.of(Change.because("cannot read " + Causes.describe(e))), null);
    }
  }

  private boolean mustRead(Input input, Entry entry) {
    return Verdicts.mustRead(requireNonNull(entry.made()).reading(), input.stamp(), policy);
  }

  private Finding compare(
      Input input, Entry entry, boolean read, @Nullable Reading known, boolean again) {
    Entry.Made made = requireNonNull(entry.made());
    Reading reading = made.reading();
    Reading found = null;
    boolean restamped = false;
    boolean unconfirmed = read && policy.fetchesOnce() && source.mustFetch(input, reading);
    if (read && !unconfirmed) {
      try {
        found = known != null ? known : read(input, reading, again);
      } catch (IOException e) {
        return due(input, entry, Reason.CONTENT, null, "cannot read " + Causes.describe(e));
      }
      String difference = found.changeSince(reading, input);
      if (difference != null) {
        return due(input, entry, Reason.CONTENT, found, difference.isEmpty() ? null : difference);
      }
      restamped = Verdicts.worthSaving(reading, found, policy.check());
      reading = restamped ? found : reading;
    }
    DependencyCheck.Verdict verdict = checkDependencies(input, made);
    Change change = verdict.change();
    if (change != null) {
      return due(input, entry, Reason.DEPENDENCY, found, change.text()).because(change);
    }
    for (Change doubt : verdict.changes()) {
      if (policy.takesAsDue(doubt)) {
        return due(input, entry, Reason.DEPENDENCY, found, doubt.text());
      }
    }
    OutputCheck outputs = checkOutputs(entry);
    if (outputs.fault() != null) {
      return due(input, entry, Reason.OUTPUT, found, outputs.fault());
    }
    if (unconfirmed) {
      return DueItem.ifContentDiffers(input, entry, rules.isSettling(input));
    }

    // The guard's mark was for work that turned out not to be needed.
    boolean refreshed =
        entry.accepted() != 0
            || made.recipe() != recipe.id()
            || outputs.restamped() != null
            || restamped
            || verdict.refreshed() != null;
    return new Finding.Fresh(
        input,
        refreshed ? refresh(entry, reading, verdict.refreshed(), outputs) : entry,
        // The trial will write the entry. Until it passes, the user may still change how the line
        // runs.
        refreshed && !(policy.canTry() && verdict.changes().contains(Change.UNLEARNED)),
        read,
        verdict.changes());
  }

  private Entry refresh(
      Entry entry, Reading reading, @Nullable Dependencies restamped, OutputCheck outputs) {
    return entry
        .marked(false, 0)
        .withRecipe(recipe.id())
        .with(reading)
        .with(requireNonNullElse(restamped, entry.dependencies()))
        .with(requireNonNullElse(outputs.restamped(), entry.outputs()));
  }

  private DueItem due(
      Input input, Entry entry, Reason reason, @Nullable Reading reading, @Nullable String note) {
    return new DueItem(
        input,
        entry,
        reason,
        reading,
        note,
        !policy.options().readAll() && rules.isSettling(input));
  }
}
