package dev.stet.laws;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Stet;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.laws.CachedProject.Fact;
import dev.stet.laws.CachedProject.Kind;
import dev.stet.laws.CachedProject.Setup;
import dev.stet.report.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import net.jqwik.api.statistics.Statistics;

/**
 * Whatever a cache holds or has lost, a clean run leaves what a full rebuild would. Real commands
 * run here.
 */
@PropertyDefaults(edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
class CacheLawsTest {
  sealed interface Event {}

  /** Gives a fact a value. Unless it {@code runs} at once, a later run sees it with other edits. */
  record Change(Fact fact, String value, boolean runs) implements Event {}

  record Run(boolean forced) implements Event {}

  /** Puts all facts back as they were so many runs ago, and runs. */
  record GoBack(int runs) implements Event {}

  /** The other project takes over all facts, and the history goes on there. */
  record HandOver() implements Event {}

  /** Strikes at once for the moment 0, and else at that call to the next run's listener. */
  record Damage(CacheDamage damage, int moment) implements Event {}

  /** A run with so little room that results are evicted. */
  record Evict(int bytes) implements Event {}

  record ClearCache() implements Event {}

  record RollBack() implements Event {}

  /** Someone edits the outputs in place, before a run with this param replaces them. */
  record EditOutputs(String param) implements Event {}

  record LoseOutputsAndState() implements Event {}

  private Path root;
  private CachedProject current;
  private CachedProject other;
  private final List<Map<Fact, String>> factsOfRuns = new ArrayList<>();
  private final List<Map<String, String>> outputsBeforeRuns = new ArrayList<>();
  private Heard nextListener;
  private long hits;

  @BeforeTry
  void makeTheFolder() throws IOException {
    root = Files.createTempDirectory("stet-laws").toRealPath();
    factsOfRuns.clear();
    outputsBeforeRuns.clear();
    nextListener = new Heard();
    hits = 0;
  }

  @AfterTry
  void removeTheFolder() throws IOException {
    CachedProject.delete(root);
  }

  @Property(tries = 30)
  void anyHistoryConvergesWhateverBecomesOfTheCache(
      @ForAll("setups") Setup setup,
      @ForAll("starts") Map<Fact, String> start,
      @ForAll("histories") List<Event> history)
      throws Exception {
    current = new CachedProject(setup, root.resolve("mine"), start);
    other = new CachedProject(setup, root.resolve("theirs"), start);
    run();
    for (Event event : history) {
      play(event);
    }
    current.set(Fact.NEIGHBOUR, start.get(Fact.NEIGHBOUR));
    run();
    current.assertIdle();
    Statistics.label("had hits").collect(hits > 0);
    // Too few cases say nothing of a share.
    Statistics.label("had hits")
        .coverage(cases -> cases.check(true).count((count, all) -> all < 10 || 3 * count > all));
  }

  /** The second project stores nothing, so each of its hits is a result of the first. */
  @Property(tries = 6)
  void aProjectThatDiffersInOneThingIsServedOnlyOnceItDoesNot(
      @ForAll("sharingSetups") Setup setup,
      @ForAll("starts") Map<Fact, String> start,
      @ForAll Random random)
      throws Exception {
    new CachedProject(setup, root.resolve("mine"), start).assertRebuilds(new Heard());
    for (Fact fact : Fact.values()) {
      CachedProject theirs = new CachedProject(setup, root.resolve(fact.name()), start);
      theirs.settings = job -> job.cacheReadOnly(true);
      theirs.set(fact, another(fact, start, random));
      long served = theirs.assertRebuilds(new Heard()).summary.restored();
      theirs.setAll(start);
      served += assertRunsNoCommand(theirs, fact).summary.restored();
      assertThat(served).as("the hits of a project with another " + fact).isPositive();
      theirs.assertIdle();
    }
  }

  @Property(tries = 8)
  void anEditThatIsTakenBackRunsNoCommand(
      @ForAll("setups") Setup setup,
      @ForAll("starts") Map<Fact, String> start,
      @ForAll Random random)
      throws Exception {
    CachedProject project = new CachedProject(setup, root.resolve("mine"), start);
    project.assertRebuilds(new Heard());
    for (Fact fact : Fact.values()) {
      String value = another(fact, start, random);
      project.set(fact, value);
      project.assertRebuilds(new Heard());
      project.setAll(start);
      // The results of a deleted input leave the private cache, and kept outputs never enter it.
      if (fact.isInput() && !setup.shares() && (value.isEmpty() || start.get(fact).isEmpty())) {
        project.assertRebuilds(new Heard());
      } else {
        assertRunsNoCommand(project, fact);
      }
    }
    project.assertIdle();
  }

  /** Each run and rollback here could be served whole, but for the harm before it or during it. */
  @Property(tries = 16)
  void whatComesOutOfADamagedCacheIsRightOrIsMadeAgain(
      @ForAll("setups") Setup setup,
      @ForAll("starts") Map<Fact, String> start,
      @ForAll("damages") List<Damage> damages,
      @ForAll Random random)
      throws Exception {
    current = new CachedProject(setup, root.resolve("mine"), start);
    run();
    current.set(Fact.PARAM, "another");
    run();
    for (Damage damage : damages) {
      play(damage);
      if (random.nextInt(3) == 0) {
        rollBack();
      }
      play(new GoBack(2));
    }
    current.assertIdle();
  }

  /** Only a project's path tells the two apart, and one output holds that path. */
  @Property(tries = 6)
  void anOutputThatHoldsTheProjectsPathIsNotServedElsewhere(
      @ForAll("sharingSetups") Setup setup, @ForAll("starts") Map<Fact, String> start)
      throws Exception {
    for (String name : List.of("mine", "ours")) {
      CachedProject project = new CachedProject(setup, root.resolve(name), start);
      project.set(Fact.NAMESAKE, CachedProject.NAMES_ITS_PROJECT);
      project.assertRebuilds(new Heard());
      project.assertIdle();
    }
  }

  @Provide
  Arbitrary<Setup> setups() {
    return Combinators.combine(
            Arbitraries.of(Kind.class),
            Arbitraries.of(false, true),
            Arbitraries.of(OnDelete.class),
            Arbitraries.of(Check.class),
            Arbitraries.of(1, 3))
        .as(Setup::new);
  }

  @Provide
  Arbitrary<Setup> sharingSetups() {
    return setups().filter(Setup::shares);
  }

  @Provide
  Arbitrary<Map<Fact, String>> starts() {
    return Arbitraries.randomValue(
        random -> {
          Map<Fact, String> facts = new EnumMap<>(Fact.class);
          for (Fact fact : Fact.values()) {
            List<String> values = ordinaryValues(fact);
            // The first value is the likeliest, so that files are often absent and inputs alike.
            facts.put(fact, values.get(random.nextBoolean() ? 0 : random.nextInt(values.size())));
          }
          return facts;
        });
  }

  @Provide
  Arbitrary<List<Damage>> damages() {
    return damage().list().ofSize(6);
  }

  @Provide
  Arbitrary<List<Event>> histories() {
    Arbitrary<Event> edits =
        Arbitraries.of(Fact.class)
            .flatMap(
                fact ->
                    Combinators.combine(
                            Arbitraries.of(fact.values), Arbitraries.of(true, true, false))
                        .as((value, runs) -> new Change(fact, value, runs)));
    Arbitrary<Event> rare =
        Arbitraries.of(
            new Run(true),
            new Evict(1),
            new Evict(2000),
            new ClearCache(),
            new EditOutputs("1"),
            new EditOutputs("2"),
            new LoseOutputsAndState());
    return Cases.evenly(
        Arbitraries.frequencyOf(
            Tuple.of(8, edits),
            Tuple.of(1, Arbitraries.<Event>just(new Run(false))),
            Tuple.of(4, Arbitraries.of(2, 2, 3, 4).<Event>map(GoBack::new)),
            Tuple.of(1, Arbitraries.<Event>just(new HandOver())),
            Tuple.of(2, damage().<Event>map(damage -> damage)),
            Tuple.of(2, Arbitraries.<Event>just(new RollBack())),
            Tuple.of(3, rare)),
        12,
        30);
  }

  private static Arbitrary<Damage> damage() {
    return Combinators.combine(CacheDamage.any(), Arbitraries.of(0, 0, 0, 1, 2, 3)).as(Damage::new);
  }

  private void play(Event event) throws Exception {
    switch (event) {
      case Change(Fact fact, String value, boolean runs) -> {
        current.set(fact, value);
        if (runs) {
          run();
        }
      }
      case Run(boolean forced) when forced ->
          assertThat(run(Option.FORCE).summary.restored()).as("the hits of a forced run").isZero();
      case Run _ -> run();
      case GoBack(int runs) -> {
        current.setAll(factsOfRuns.get(Math.max(0, factsOfRuns.size() - runs)));
        run();
      }
      case HandOver() -> {
        CachedProject giver = current;
        other.setAll(giver.facts);
        current = other;
        other = giver;
      }
      case Damage(CacheDamage damage, int moment) when moment == 0 ->
          damage.applyTo(current.caches());
      case Damage(CacheDamage damage, int moment) ->
          nextListener.atCall(moment, () -> damage.applyTo(current.caches()));
      case Evict(int bytes) -> {
        current.settings = job -> job.cacheSize(bytes);
        run();
        current.settings = _ -> {};
      }
      case ClearCache() -> current.operate(Stet::clearCache);
      case RollBack() -> rollBack();
      case EditOutputs(String param) -> editOutputs(param);
      case LoseOutputsAndState() -> CachedProject.delete(current.home.resolve("build"));
    }
  }

  /** Every run that no input fails is held to a full rebuild, and not only the last. */
  private Heard run(Option... options) throws Exception {
    Heard heard = nextListener;
    nextListener = new Heard();
    factsOfRuns.add(new EnumMap<>(current.facts));
    outputsBeforeRuns.add(current.outputs());
    if (current.facts.containsValue(CachedProject.FAILS)) {
      assertThat(current.apply(heard, options).paths(Result.FAILED)).containsExactly("n/b.txt");
    } else {
      current.assertRebuilds(heard, options);
    }
    hits += heard.summary.restored();
    return heard;
  }

  /** The cache may be damaged, so a rollback may refuse. It may not give files that never were. */
  private void rollBack() throws IOException {
    Map<String, String> before = current.outputs();
    try {
      current.operate(stet -> stet.rollback(Option.YES));
    } catch (StetException e) {
      assertThat(e.kind()).as(e.getMessage()).isEqualTo(StetException.Kind.CANNOT_RUN);
      assertThat(current.outputs()).as("the outputs after a refusal").isEqualTo(before);
    }
    if (!current.outputs().equals(before)) {
      assertThat(outputsBeforeRuns).as("the outputs that there were").contains(current.outputs());
    }
  }

  /** stet never deletes an edited file, so only those are edited that the next run replaces. */
  private void editOutputs(String param) throws Exception {
    current.set(Fact.NEIGHBOUR, Fact.NEIGHBOUR.values.getFirst());
    run();
    for (String name : current.outputs().keySet()) {
      Path file = current.home.resolve("build").resolve(name);
      if (name.matches("made/n/.*|sums/n.sum") && Files.isRegularFile(file, NOFOLLOW_LINKS)) {
        Files.writeString(file, "!", StandardOpenOption.WRITE);
      }
    }
    current.set(Fact.PARAM, param);
    run();
  }

  /** A temporary step is in no cache, so its commands do not count. */
  private static Heard assertRunsNoCommand(CachedProject project, Fact fact) throws Exception {
    Heard heard = project.assertRebuilds(new Heard());
    assertThat(heard.items)
        .as("the items that ran although " + fact + " was put back")
        .filteredOn(item -> project.setup.kind() != Kind.TEMPORARY || item.step().equals("sums"))
        .noneMatch(item -> item.result() == Result.PROCESSED);
    return heard;
  }

  private static String another(Fact fact, Map<Fact, String> facts, Random random) {
    List<String> values = new ArrayList<>(ordinaryValues(fact));
    values.remove(facts.get(fact));
    return values.get(random.nextInt(values.size()));
  }

  /** The values whose results can be served to any project. */
  private static List<String> ordinaryValues(Fact fact) {
    List<String> values = new ArrayList<>(fact.values);
    values.removeAll(List.of(CachedProject.FAILS, CachedProject.NAMES_ITS_PROJECT));
    return values;
  }
}
