package dev.stet.cache;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.CachedFacts;
import dev.stet.dependency.Dependency;
import dev.stet.dependency.FoundDependencies;
import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.ResultOrigin;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.CheckPolicy;
import dev.stet.plan.DueItem;
import dev.stet.plan.Finding;
import dev.stet.plan.InputRules;
import dev.stet.plan.RunOptions;
import dev.stet.plan.Survey;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The caches as one step uses them, for one recipe. It finds the earlier results that are right for
 * due items, and hands each new result to the shared cache.
 *
 * <p>A look-up has two phases. The {@link CacheKeys key} gives a few candidates, and the first
 * whose dependencies hold in this project today is the hit.
 */
public final class StepCache {
  /** What the cache needs of the step around it. */
  public record Context(
      Settings job,
      Source source,
      Destination destination,
      Manifest manifest,
      JobDependencies dependencies,
      Readers readers,
      boolean isForced,
      Consumer<String> warn) {}

  /**
   * What a look-up found.
   *
   * @param item the item, with the reading of its input if that had to be taken
   * @param pending work of another step, after which a candidate may hold
   * @param onRestored what the cache does once the hit is recorded
   */
  record Answer(
      DueItem item, Restorer.@Nullable Hit hit, @Nullable Upstream pending, Runnable onRestored) {
    static Answer miss(DueItem item) {
      return new Answer(item, null, null, () -> {});
    }
  }

  private record SetOfOrigin(String set, ResultOrigin origin) {}

  public final ReplacedOutputs replaced;

  private final Caches caches;
  private final Context step;
  private final Settings job;
  private final CacheKeys keys;
  private final CachedFacts facts;
  private final InputRules rules;
  private final CheckPolicy policy;
  private final long recipe;
  private final long ignored;
  private final @Nullable SharedCache shared;
  private final @Nullable ResultWriter sharedWriter;
  private final Map<String, Answer> answers = new ConcurrentHashMap<>();
  private final Map<String, Answer> staged = new ConcurrentHashMap<>();
  private final Map<SetOfOrigin, Optional<CachedFacts.Today>> judgedSets =
      new ConcurrentHashMap<>();

  public StepCache(Caches caches, Context step) {
    this.caches = caches;
    this.step = step;
    job = step.job;
    keys = new CacheKeys(job);
    ignored = keys.ignored();
    facts = new CachedFacts(step.dependencies);
    rules = InputRules.of(job);
    policy = CheckPolicy.of(job, step.source, RunOptions.NONE, false);
    recipe = step.dependencies.recipe().id();
    replaced = new ReplacedOutputs(caches.own, step, some -> facts.forCache(some, false));
    shared = caches.sharedOf(job);
    sharedWriter =
        shared == null || job.get(Keys.CACHE_READ_ONLY)
            ? null
            : new ResultWriter(
                job,
                shared.records,
                step.manifest.dependencySets(),
                some -> facts.forCache(some, true));
  }

  /** Looks the items up, unless that has been done. It writes nothing. */
  public void lookUp(List<DueItem> items) throws InterruptedException {
    if (!mayServe()) {
      return;
    }
    Readers threads = shared != null && shared.isInBucket() ? caches.stagers : step.readers;
    threads.forEach(
        items.size(),
        1,
        i -> {
          DueItem item = items.get(i);
          Answer known = answerFor(item);
          if (isServable(item) && (known == null || known.pending != null)) {
            answers.put(item.key(), find(item));
          }
        });
  }

  /** Looks up a survey's items. One in doubt that the cache serves is due, and needs no trial. */
  public Survey lookUp(Survey survey) throws InterruptedException {
    if (!mayServe()) {
      return survey;
    }
    List<DueItem> doubted = survey.doubted().stream().map(Finding.Fresh::asRead).toList();
    lookUp(Stream.concat(survey.due().stream(), doubted.stream()).toList());
    return survey.withoutDoubts(doubted.stream().filter(this::serves).toList());
  }

  /** Whether the last look-up of the item found a result. */
  public boolean serves(DueItem item) {
    Answer answer = answerFor(item);
    return answer != null && answer.hit != null;
  }

  /** Whether the item waits for another step, while the cache is serving some step. */
  public boolean mayServeLater(DueItem item) {
    Answer answer = answerFor(item);
    return caches.hasHits()
        && mayServe()
        && (item.waitsFor() != null
            ? !item.waitsFor().isFinal()
            : answer != null && answer.pending != null);
  }

  /** Puts the cache before an executor. */
  public Executor before(Executor commands) {
    return new CachedExecutor(this, commands);
  }

  /** See {@link CacheKeys#ignored}. */
  public long ignored() {
    return ignored;
  }

  /** Is told of each result that is being recorded. Returns when a command made its outputs. */
  public long noteRecorded(Outcome.Made made, long now) {
    Answer answer = staged.remove(made.item().key());
    if (answer == null || made.result() != Result.RESTORED) {
      return now;
    }
    answer.onRestored.run();
    return requireNonNull(answer.hit).result().madeAt();
  }

  /** Stores the result of a command that nothing can take back any more. */
  public void share(Entry entry, boolean wasForced) {
    if (shared != null && sharedWriter != null) {
      shared.store(
          entry,
          step.destination,
          sharedWriter,
          facts.origin(),
          other -> wasForced && holdsHere(other));
    }
  }

  /** Waits until the shared cache has the results so far. */
  public void awaitStored() throws IOException, InterruptedException {
    if (shared != null) {
      shared.awaitWrites();
    }
  }

  boolean mayServe() {
    return (PrivateCache.serves(job) && caches.own.exists())
        || (shared != null && shared.mayHoldResults());
  }

  Readers stagers() {
    return caches.stagers;
  }

  PrivateCache privateCache() {
    return caches.own;
  }

  /** Returns what the item's look-up found, and forgets that. */
  Answer take(DueItem item) {
    Answer answer = answerFor(item);
    answers.remove(item.key());
    return answer == null
        ? Answer.miss(item)
        : new Answer(
            item.read(answer.item.reading()), answer.hit, answer.pending, answer.onRestored);
  }

  /** Returns null if the files of a hit are missing or altered. */
  Outcome.@Nullable Made restore(Answer answer, Staging staging) {
    try {
      Outcome.Made made =
          new Restorer(step.destination, staging)
              .stage(answer.item, requireNonNull(answer.hit), Result.RESTORED);
      if (made != null) {
        staged.put(answer.item.key(), answer);
      }
      return made;
    } catch (IOException _) {
      return null;
    }
  }

  /** An answer holds for the version of the input that it was found for. */
  private @Nullable Answer answerFor(DueItem item) {
    Answer answer = answers.get(item.key());
    return answer != null
            && isServable(item)
            && answer.item.input().stamp().sameStat(item.input().stamp())
        ? answer
        : null;
  }

  private boolean isServable(DueItem item) {
    return item.reason() != Reason.FORCED
        && !item.isHeld()
        && item.waitsFor() == null
        && !item.deferred()
        && rules.refusal(item.input()) == null;
  }

  private Answer find(DueItem due) {
    try {
      boolean isPrivate = PrivateCache.serves(job) && caches.own.exists();
      List<CachedResult> own = isPrivate ? replaced.results.of(due.key()) : List.of();
      long outline = CacheKeys.outline(recipe, due.input().stamp());
      boolean asksShared = shared != null && shared.mayHoldResults();
      if (!asksShared
          && !(isPrivate && job.get(Keys.REUSE))
          && own.stream().noneMatch(result -> result.outline() == outline)) {
        return Answer.miss(due);
      }
      Reading trusted = policy.trustedReading(due);
      DueItem item =
          trusted != null ? due : due.read(step.source.read(due.input(), due.lastReading()));
      Reading reading = trusted != null ? trusted : requireNonNull(item.reading());
      if (item.unconfirmed()
          && reading.sameContent(requireNonNull(item.entry().made()).reading())) {
        return Answer.miss(item);
      }
      Digest key =
          keys.of(recipe, ignored, item.key(), step.destination.mainOutput(item.key()), reading);
      Search search = new Search(item, reading, key);
      search.inPrivate(own);
      for (String other :
          isPrivate && job.get(Keys.REUSE)
              ? caches.own.records.itemsWith(key)
              : List.<String>of()) {
        search.inPrivate(replaced.results.of(other));
      }
      // The same work that once went well was probably forced, and only the private cache knows
      // that.
      Entry.Made made = item.entry().made();
      boolean mayBeForced =
          item.reason() == Reason.RETRY
              && made != null
              && made.recipe() == recipe
              && made.reading().sameContent(reading);
      if (asksShared && !mayBeForced) {
        search.inShared(requireNonNull(shared));
      }
      return search.answer;
    } catch (IOException _) {
      // The attempt meets a fault of the input again, and reports it.
      return Answer.miss(due);
    }
  }

  /** The second phase for one item. */
  private final class Search {
    private final DueItem item;
    private final Reading reading;
    private final Digest key;
    private Answer answer;

    Search(DueItem item, Reading reading, Digest key) {
      this.item = item;
      this.reading = reading;
      this.key = key;
      answer = Answer.miss(item);
    }

    void inPrivate(List<CachedResult> all) throws IOException {
      for (CachedResult result : all) {
        Restorer.Content content =
            isCandidate(result) ? replaced.results.filesOf(result, all, item.entry()) : null;
        if (content != null) {
          judge(result, caches.own.records.set(result.set()), content, () -> {});
        }
      }
    }

    void inShared(SharedCache cache) throws IOException {
      for (CachedResult result :
          answer.hit == null ? cache.resultsWith(key) : List.<CachedResult>of()) {
        Restorer.Content content = isCandidate(result) ? cache.filesOf(result) : null;
        if (content != null) {
          Runnable touch = sharedWriter == null ? () -> {} : () -> cache.noteUsed(result);
          judge(result, cache.set(result.set()), content, touch);
        }
      }
    }

    private boolean isCandidate(CachedResult result) {
      return answer.hit == null
          && result.key().equals(key)
          && (!result.files().isEmpty() || job.get(Keys.OPTIONAL_OUTPUT))
          && facts.mayTakeFrom(result.origin(), result.linksOutside());
    }

    private void judge(
        CachedResult result,
        @Nullable List<Dependency> set,
        Restorer.Content content,
        Runnable onRestored)
        throws IOException {
      CachedFacts.Today ofSet = set == null ? null : judgeSet(result, set);
      CachedFacts.Today own = ofSet == null ? null : facts.today(result.own(), result.origin());
      if (ofSet == null || own == null) {
        return;
      }
      Upstream pending = ofSet.pending() != null ? ofSet.pending() : own.pending();
      if (pending != null) {
        answer = new Answer(item, null, pending, () -> {});
        return;
      }
      List<Dependency> all = new ArrayList<>(own.facts());
      all.addAll(ofSet.facts());
      FoundDependencies found =
          facts.forItem(item.input(), ItemKey.path(result.item()), all, result.origin());
      if (found != null) {
        caches.noteHit(result);
        answer =
            new Answer(item, new Restorer.Hit(result, content, reading, found), null, onRestored);
      }
    }
  }

  /** A forced run replaces what would be served here, and leaves the results of other projects. */
  private boolean holdsHere(CachedResult result) {
    List<Dependency> set = requireNonNull(shared).set(result.set());
    return set == null
        || (judgeSet(result, set) != null && facts.today(result.own(), result.origin()) != null);
  }

  private CachedFacts.@Nullable Today judgeSet(CachedResult result, List<Dependency> set) {
    SetOfOrigin key = new SetOfOrigin(result.set(), result.origin());
    Optional<CachedFacts.Today> today = judgedSets.get(key);
    if (today == null) {
      today = Optional.ofNullable(facts.today(set, result.origin()));
      if (today.map(CachedFacts.Today::pending).isEmpty()) {
        judgedSets.put(key, today);
      }
    }
    return today.orElse(null);
  }
}
