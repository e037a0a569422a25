package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/**
 * After any history, one clean run leaves what a full rebuild would, and the next does nothing. On
 * the way, {@link Model} holds each run to its plan and to the work that was due.
 */
class ConvergenceTest extends Cases {
  private static ShellCallback shell;

  @BeforeContainer
  static void openTheCallback() throws Exception {
    shell = new ShellCallback();
  }

  @AfterContainer
  static void closeTheCallback() throws Exception {
    shell.close();
  }

  @Property(tries = 200)
  void anyHistoryConverges(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("histories") List<Step> history) {
    converge(new Model(new Project(world)), start, history);
  }

  @Property(tries = 150)
  void anyHistoryConvergesWithBatchesAndRetries(
      @ForAll("withBatchesOrRetries") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("histories") List<Step> history) {
    anyHistoryConverges(world, start, history);
  }

  @Property(tries = 40)
  void afterAndUndoFollowTheOutputsWithBatchesAndRetries(
      @ForAll("withBatchesOrRetries") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("historiesWithLines") List<Step> history) {
    afterAndUndoFollowTheOutputsThroughAnyHistory(world, start, history);
  }

  @Property(tries = 120)
  void afterAndUndoFollowTheOutputsThroughAnyHistory(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("historiesWithLines") List<Step> history) {
    Model model = new Model(new Project(world, shell.folder.toString()));
    model.addLines(shell);
    converge(model, start, history);
  }

  @Property(tries = 100)
  void cleanRemovesAllThatWasKeptAndNothingElseAfterAnyHistory(
      @ForAll("keeping") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("historiesWithCleaning") List<Step> history) {
    converge(new Model(new Project(world)), start, history);
  }

  @Property(tries = 80)
  void aChangedOutLosesNoFileAfterAnyHistory(
      @ForAll("withStateApart") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("historiesWithChangesOfOut") List<Step> history) {
    converge(new Model(new Project(world)), start, history);
  }

  @Example
  void anAlteredSidecarIsSetAsideFromAnotherFileSystem() {
    Project project = new Project(new World(World.Kind.SPREAD, Check.HASH, Stamps.EXACT, 1));
    converge(
        new Model(project),
        List.of(new Edit.Write("d/a.txt", "s1", Edit.Dated.NOW)),
        List.of(
            new Step.Apply(Step.Flags.NONE),
            new Step.DamageOutput("d/a.txt", false),
            new Edit.Write("d/a.txt", "p1", Edit.Dated.NOW)));
    assertThat(project.files("out/.stet").values())
        .anyMatch(text -> text.startsWith("beside s1" + CleanModel.USERS_MARK));
  }

  @Example
  void aGoneInputHoldsItsOutputUntilItsUndoSucceeds() {
    World world = new World(World.Kind.MIRROR, Check.HASH, Stamps.EXACT, 1);
    Model model = new Model(new Project(world, shell.folder.toString()));
    model.addLines(shell);
    converge(
        model,
        List.of(new Edit.Write("a.txt.txt", "p1", Edit.Dated.NOW)),
        List.of(
            new Step.Apply(Step.Flags.NONE),
            new Step.ToggleLineFailure(false),
            new Edit.Rename("a.txt.txt", "a.txt"),
            new Edit.Revise(Edit.Part.OUT_NAME, 1),
            new Step.Apply(Step.Flags.NONE)));
  }

  @Provide
  Arbitrary<World> withStateApart() {
    return World.of(World.Kind.SPREAD, World.Kind.KEEPING_APART);
  }

  @Provide
  Arbitrary<List<Step>> historiesWithChangesOfOut() {
    return evenly(Step.withChangesOfOut(), 0, 40);
  }

  @Provide
  Arbitrary<World> keeping() {
    return World.of(World.Kind.KEEPING, World.Kind.ARCHIVE);
  }

  @Provide
  Arbitrary<List<Step>> histories() {
    return evenly(Step.any(), 0, 40);
  }

  @Provide
  Arbitrary<List<Step>> historiesWithLines() {
    return evenly(Step.withLines(), 0, 40);
  }

  @Provide
  Arbitrary<List<Step>> historiesWithCleaning() {
    return evenly(Step.withCleaning(), 0, 40);
  }

  private static void converge(Model model, List<Edit> start, List<Step> history) {
    model.play(new Edit.WriteFolderInput("s1"));
    start.forEach(model::play);
    history.forEach(model::play);
    model.assertConverges();
  }
}
