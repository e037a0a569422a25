package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.job.TraceMode;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Summary;
import dev.stet.report.Trial;
import dev.stet.report.TrialCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A change that may not matter is tried on a few items. It is neither ignored nor redone blindly.
 */
class TrialsTest extends JobTest {
  @BeforeEach
  void fill() throws IOException {
    job.fill(12, "input");
    job.set(each -> each.command("sh", "run.sh", "{in}", "{stem}").stdout(true));
  }

  private void build(String script) throws IOException {
    job.write("run.sh", script);
    assertThat(job.apply().processed()).isEqualTo(12);
    assertIdle();
  }

  private void assertIdle() {
    Summary summary = job.apply();
    assertThat(summary.todo()).as("%s", job.items).isZero();
    assertThat(summary.trials()).as("%s", job.trials).isEqualTo(TrialCounts.NONE);
    assertThat(job.warnings).isEmpty();
    assertThat(job.notices).isEmpty();
  }

  @Test
  void aNightlyLogBesideTheJobCostsOneTrialEver() throws IOException {
    job.write("1.rule", "one");
    build("cat *.rule");
    job.write("monday.log", "");
    assertThat(job.stet().plan().summary().trials()).isEqualTo(new TrialCounts(12, 0, 0));
    assertThat(job.apply().trials()).isEqualTo(new TrialCounts(12, 1, 0));
    assertThat(job.items).isEmpty();
    assertThat(job.notices).singleElement().asString().contains("gained monday.log");
    job.write("tuesday.log", "");
    Files.move(job.at("monday.log"), job.at("monday.log.1"));
    assertIdle();
  }

  @Test
  void aHarmlessEndingIsTriedAgainForTheItemThatANameMentions() throws IOException {
    build("cat \"$2\".*note || true");
    job.write("other.note", "");
    assertThat(job.apply().trials().tried()).isOne();
    job.write("f07.en.note", "seven");
    job.apply();
    assertThat(job.trials).extracting(Trial::path).containsExactly("f07.txt");
    assertThat(job.read("output/f07.txt")).isEqualTo("seven");
  }

  @Test
  void anEndingIsNeverHarmlessForAnItemThatReadsSuchFiles() throws IOException {
    job.write("a1.rule", "one");
    build("cat a*.rule");
    job.write("b1.rule", "unused");
    assertThat(job.apply().processed()).isZero();
    job.write("a2.rule", "two");
    job.apply(Option.YES);
    assertThat(job.tree("output").values()).containsOnly("onetwo");
  }

  @Test
  void anEditedScriptEndsTheProofThatAnEndingIsHarmless() throws IOException {
    job.write("lib.sh", ": *");
    build(". ./lib.sh");
    job.write("a.log", "");
    job.apply();
    job.delete("a.log");
    job.write("lib.sh", "cat *.log || true");
    job.apply(Option.YES);
    job.write("b.log", "new");
    job.apply(Option.YES);
    assertThat(job.tree("output").values()).containsOnly("new");
  }

  @Test
  void aNewNameThatIsOpenedCountsEvenIfItChangesNothingYet() throws IOException {
    build("cat *.rule || true");
    job.write("empty.rule", "");
    assertThat(job.apply(Option.YES).processed()).isEqualTo(12);
    assertThat(job.trials.getFirst().difference().orElseThrow()).contains("empty.rule");
  }

  @Test
  void aDifferenceMeetsTheGuardAndItsResultIsNotMadeTwice() throws IOException {
    build("echo >> runs; ls *.rule || true");
    job.write("new.rule", "");
    Map<String, String> before = job.tree("output");
    assertThat(job.refusal())
        .hasMessageContainingAll("gained new.rule", "differs at byte 1", "compare", "--yes");
    assertThat(job.tree("output")).isEqualTo(before);
    job.write("runs", "");
    assertThat(job.apply(Option.YES).processed()).isEqualTo(12);
    assertThat(job.read("runs")).hasSize(12);
    assertIdle();
  }

  @Test
  void compareDecidesATrialAndIsNoPartOfTheRecipe() throws IOException {
    build(": *; echo same; echo $$");
    job.write("NOTES.md", "");
    assertThat(job.refusal().kind()).isEqualTo(StetException.Kind.GUARD);
    job.set(each -> each.compare("cmp <(head -n 1 {old}) <(head -n 1 {new})"));
    assertThat(job.apply().trials()).isEqualTo(new TrialCounts(12, 1, 0));
    assertIdle();
    job.set(each -> each.compare("echo too far apart; false")).stet().tryItems(1);
    assertThat(job.trials.getFirst().difference().orElseThrow()).contains("too far apart");
  }

  @Test
  void stampingEveryFileBesideTheJobMakesALogOnlyADoubt() throws IOException {
    job.write("night.log", "");
    job.write("size", "1");
    build("for each in *; do test -d $each; done; stat -c %s size");
    job.write("night.log", "longer");
    assertThat(job.apply().trials()).isEqualTo(new TrialCounts(12, 1, 0));
    job.write("night.log", "longer again");
    assertIdle();
    job.write("size", "22");
    job.apply(Option.YES);
    assertThat(job.tree("output").values()).containsOnly("2\n");
  }

  @Test
  void newInputsAreNoChangeUnlessTheItemReadsOthers() throws IOException {
    job.set(each -> each.include("*.txt"));
    build("ls \"${1%/*}\" > /dev/null; [ $2 != f00 ] || cat \"${1%/*}\"/*.txt");
    job.write("data/g.txt", "new");
    job.write("data/sub/h.txt", "new");
    assertThat(job.apply().trials()).isEqualTo(new TrialCounts(1, 1, 1));
    assertThat(job.items).extracting(Item::path).containsOnly("f00.txt", "g.txt", "sub/h.txt");
    assertThat(job.read("output/f00.txt")).endsWith("new");
  }

  @Test
  void aJobThatCannotBeTriedReportsItsDoubtUntilThatIsAdopted() throws IOException {
    job.set(each -> each.undo("true"));
    build("echo >> runs; : *");
    job.write("NOTES.md", "");
    for (int run = 0; run < 2; run++) {
      assertThat(job.apply().trials()).isEqualTo(new TrialCounts(12, 0, 0));
      assertThat(job.warnings).singleElement().asString().contains("NOTES.md", "stet adopt");
    }
    assertThatThrownBy(() -> job.stet().tryItems(1)).hasMessageContaining("effects");
    job.stet().adopt();
    assertThat(job.notices).singleElement().asString().contains("gained NOTES.md");
    assertIdle();
    assertThat(job.read("runs")).hasSize(12);
  }

  private void adopt() throws IOException {
    job.write("run.sh", ". ./lib.sh; echo $word; cat tables/$2");
    job.write("lib.sh", "word=one");
    for (int n = 0; n < 12; n++) {
      job.write("tables/f%02d".formatted(n), "");
    }
    for (int n = 0; n < 12; n++) {
      job.write("output/f%02d.txt".formatted(n), "one\n");
    }
    assertThat(job.stet().adopt().adopted()).isEqualTo(12);
  }

  @Test
  void oneTrialTeachesAdoptedItemsWhatTheyShareAndWhatEachHasOfItsOwn() throws IOException {
    adopt();
    assertThat(job.apply().trials()).isEqualTo(new TrialCounts(12, 1, 0));
    assertIdle();
    for (String table : List.of("f00", "f09")) {
      job.write("tables/" + table, "edited");
      job.apply();
      assertThat(job.items).extracting(Item::path).containsExactly(table + ".txt");
    }
    job.write("lib.sh", "word=two");
    assertThat(job.reasons()).hasSize(12);
  }

  @Test
  void aLearnedFileThatIsNewerThanARecordMakesItsItemDue() throws IOException {
    adopt();
    Files.setLastModifiedTime(
        job.write("tables/f09", "edited"), FileTime.from(Instant.now().plusSeconds(5)));
    job.apply();
    assertThat(job.items)
        .singleElement()
        .satisfies(item -> assertThat(item.note()).contains("tables/f09 is newer than the record"));
    assertThat(job.read("output/f09.txt")).isEqualTo("one\nedited");
  }

  @Test
  void turningTheTraceOnCostsOneTrialAndRedoesNothing() throws IOException {
    job.write("run.sh", "cat table");
    job.write("table", "one");
    job.with(each -> each.trace(TraceMode.OFF)).apply();
    assertThat(job.apply().trials()).isEqualTo(new TrialCounts(12, 1, 0));
    assertThat(job.with(each -> each.trace(TraceMode.ALL)).apply().todo()).isZero();
    job.write("table", "two");
    assertThat(job.reasons()).hasSize(12);
  }

  @Test
  void adoptingARecipeAcceptsNothingElseAndSaysWhatItAccepted() throws IOException {
    job.write("f03.table", "old");
    build("cat $2.table || true");
    job.write("run.sh", "cat $2.table || true # a comment");
    job.write("f03.table", "new");
    assertThat(job.stet().adopt().adopted()).isEqualTo(11);
    assertThat(job.notices)
        .singleElement()
        .asString()
        .contains("file run.sh")
        .doesNotContain("table");
    assertThat(job.reasons()).isEqualTo(Map.of("f03.txt", Reason.DEPENDENCY));
  }

  @Test
  void aTrialOnRequestTakesDueItemsOrNamedOnesOrAnyAndRecordsNothing() throws IOException {
    build("echo $2");
    assertThat(job.stet().tryItems(3).trials()).isEqualTo(new TrialCounts(0, 3, 0));
    job.write("run.sh", "[ $2 = f05 ] || echo $2");
    Map<String, String> before = job.tree("output");
    assertThat(job.stet().tryItems(20).trials()).isEqualTo(new TrialCounts(0, 12, 1));
    job.stet().tryItems(5, job.at("output/f05.txt"), Path.of("f06.txt"));
    assertThat(job.trials)
        .extracting(Trial::path, Trial::same)
        .containsExactly(tuple("f05.txt", false), tuple("f06.txt", true));
    assertThatThrownBy(() -> job.stet().tryItems(1, Path.of("none")))
        .hasMessageContaining("none is neither");
    assertThat(job.tree("output")).isEqualTo(before);
    assertThat(job.reasons()).hasSize(12);
  }
}
