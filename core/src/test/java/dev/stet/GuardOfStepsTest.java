package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The guard of a step counts the inputs that it loses, unless an accepted deletion explains them.
 */
class GuardOfStepsTest {
  private static final String INTO_FOLDER =
      "mkdir {out}; for n in $(cat {in}); do echo $n > {out}/$n; done";
  private static final String BESIDE_OUTPUT =
      "touch {out}; for n in $(cat {in}); do echo $n > {outdir}/{name}-$n; done";
  private static final String FOURTEEN = "0 1 2 3 4 5 6 7 8 9 10 11 12 13";

  private Scratch scratch;
  private String text;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root);
    scratch.write("data/sheet", FOURTEEN);
    scratch.write("data/small", "1");
  }

  private void run(String split, String keysOfWork) throws IOException {
    text =
        """
        on-delete = "delete"
        trace = false
        [steps.split]
        src = "data"
        out = "parts"
        shell = '%s'
        [steps.work]
        from = "split"
        out = "output"
        shell = "cat {in} > {out}"
        %s
        """
            .formatted(split, keysOfWork);
    assertThat(Stet.of(pipeline()).apply().ok()).isTrue();
  }

  private Pipeline pipeline() throws IOException {
    return JobFile.read(scratch.write("stet.toml", text)).pipeline();
  }

  private void assertStops() throws IOException {
    Map<String, String> before = scratch.tree("output");
    assertThatThrownBy(() -> Stet.of(pipeline()).apply(Option.YES))
        .isInstanceOfSatisfying(
            StetException.class,
            stop -> assertThat(stop.kind()).isEqualTo(StetException.Kind.GUARD))
        .hasMessageContainingAll("step work", "outputs of split", "--allow-deletes");
    assertThat(scratch.tree("output")).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {INTO_FOLDER, BESIDE_OUTPUT})
  void aCutSheetDeletesNothingUntilThatIsAllowed(String split) throws IOException {
    run(split, "");
    int whole = scratch.tree("output").size();
    scratch.write("data/sheet", "0");
    assertStops();
    assertStops();
    Stet.of(pipeline()).apply(Option.ALLOW_DELETES);
    assertThat(scratch.tree("output")).hasSize(whole - 13);
  }

  @Test
  void aCutSheetEmptiesNoGroupAndMendingItNeedsNoFlag() throws IOException {
    run(INTO_FOLDER, "group = 'all'");
    scratch.write("data/sheet", "0");
    assertStops();
    scratch.write("data/sheet", FOURTEEN);
    assertThat(Stet.of(pipeline()).apply().processed()).isOne();
    assertThat(scratch.read("output/all").lines()).hasSize(15);
  }

  @Test
  void anInputThatTheEarlierStepNoLongerSelectsIsNoAcceptedDeletion() throws IOException {
    run(INTO_FOLDER, "");
    text = text.replace("src =", "exclude = 'sheet'\nsrc =");
    assertStops();
  }

  @Test
  void whatFollowsFromAnAcceptedDeletionIsNotAskedAbout() throws IOException {
    run(INTO_FOLDER, "");
    scratch.delete("data/sheet");
    Stet.of(pipeline()).apply();
    assertThat(scratch.tree("output")).containsOnlyKeys("small/1");
  }

  @Test
  void aDeletionStaysAcceptedForAStepThatRunsLater() throws IOException {
    run(BESIDE_OUTPUT, "");
    scratch.delete("data/sheet");
    Stet.of(pipeline().upTo("split")).apply();
    Stet.of(pipeline()).apply();
    assertThat(scratch.tree("output")).containsOnlyKeys("small", "small-1");
    assertThat(Stet.of(pipeline()).clean()).isEmpty();
  }
}
