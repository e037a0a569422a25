package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Trees;
import dev.stet.job.Option;
import dev.stet.report.Item;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedCacheTest {
  @TempDir Path root;
  private Path cache;
  private Scratch mine;
  private Scratch theirs;

  @BeforeEach
  void setUp() throws IOException {
    cache = root.resolve("shared");
    mine = new Scratch(root.resolve("me/project"));
    theirs = new Scratch(root.resolve("you/project"));
    for (Scratch job : List.of(mine, theirs)) {
      job.set(settings -> settings.cache(cache).shell("sh work.sh {in} > {out}")).fill(2, "input");
    }
    script("cat \"$1\"");
  }

  private void script(String text) throws IOException {
    mine.write("work.sh", text);
    theirs.write("work.sh", text);
  }

  private void both(Consumer<JobBuilder> setting) {
    mine.set(setting);
    theirs.set(setting);
  }

  private long restoredForThem() {
    assertThat(mine.apply().ok()).isTrue();
    Summary summary = theirs.apply();
    assertThat(summary.ok()).isTrue();
    assertThat(theirs.apply().todo()).isZero();
    return summary.restored();
  }

  @Test
  void aRestoredItemDependsOnTheAskersFiles() throws IOException {
    script("cat \"$1\"; cat extra 2> /dev/null || true");
    assertThat(restoredForThem()).isEqualTo(2);
    theirs.write("extra", "!");

    assertThat(theirs.apply().processed()).isEqualTo(2);
  }

  @Test
  void aFileThatOneJobTakesOutStillCountsForTheOther() throws IOException {
    script("cat \"$1\" mark");
    mine.set(job -> job.depends("!mark")).write("mark", "m");
    theirs.write("mark", "t");

    assertThat(restoredForThem()).isZero();
  }

  @Test
  void aFileThatIsFoundFromWhereTheProjectLiesCountsThere() throws IOException {
    script("cat \"$1\" \"$(dirname \"$(pwd -P)\")/table\"");
    mine.write("../table", "m");
    theirs.write("../table", "t");

    assertThat(restoredForThem()).isZero();
  }

  @Test
  void aFileAtOneAbsolutePathServesBoth() throws IOException {
    script("cat \"$1\" " + Files.writeString(root.resolve("table"), "common"));

    assertThat(restoredForThem()).isEqualTo(2);
  }

  @Test
  void aScriptThatSpellsOutOneProjectsPathServesNoOther() throws IOException {
    script("cat \"$1\" " + mine.write("mark", "m"));
    theirs.write("mark", "m");
    assertThat(restoredForThem()).isZero();
    mine.write("mark", "edited");

    assertThat(theirs.apply().processed()).isEqualTo(2);
  }

  @Test
  void anOutputThatHoldsItsProjectsPathIsServedOnlyThere() throws IOException {
    script("echo \"$1\"");
    assertThat(restoredForThem()).isZero();
    mine.delete("output");

    assertThat(mine.apply().restored()).isEqualTo(2);
  }

  @Test
  void aRelativeLinkIsServedOnlyToTheSameLayout() throws IOException {
    both(job -> job.shell("ln -sr {in} {out}"));
    assertThat(restoredForThem()).isEqualTo(2);
    theirs.write("deep/data/f00.txt", "a namesake");
    theirs.set(job -> job.out(Path.of("deep/output")));

    assertThat(theirs.apply().restored()).isZero();
    assertThat(theirs.read("deep/output/f00.txt")).isEqualTo("input 00");
  }

  @Test
  void aWorkerThatFailsAtItsEndStoresNothing() throws IOException {
    script(
        """
        while read -r line; do
          echo made > "$(echo "$line" | sed 's/.*"out": *"\\([^"]*\\)".*/\\1/')"
          echo '{"ok": true}'
        done
        test ! -e .fails
        """);
    both(job -> job.command("sh", "work.sh").worker(true).jobs(1));
    mine.write(".fails", "");
    assertThat(mine.apply().ok()).isFalse();
    assertThat(mine.stet().cache().caches().getLast().entries()).isZero();
    mine.delete(".fails");

    assertThat(restoredForThem()).isEqualTo(2);
  }

  @Test
  void forceReplacesTheEntry() throws IOException {
    script("cat /proc/sys/kernel/random/uuid");
    mine.apply();
    mine.apply(Option.FORCE);

    assertThat(restoredForThem()).isEqualTo(2);
    assertThat(theirs.tree("output")).isEqualTo(mine.tree("output"));
    assertThat(mine.stet().cache().caches().getLast().entries()).isEqualTo(2);
  }

  @Test
  void withReuseARenamedInputIsServed() throws IOException {
    both(job -> job.reuse(true));
    Files.move(theirs.at("data/f00.txt"), theirs.at("data/other.txt"));

    assertThat(restoredForThem()).isEqualTo(2);
    assertThat(theirs.read("output/other.txt")).isEqualTo("input 00");
  }

  @Test
  void aReadOnlyJobChangesNothingThere() throws Exception {
    mine.apply();
    String listing = "find " + cache + " -printf '%p %T@\\n' | sort";
    mine.sh(listing + " > .before");
    theirs.set(job -> job.cacheReadOnly(true).cacheSize(1)).write("data/new.txt", "new");

    assertThat(theirs.apply().restored()).isEqualTo(2);
    theirs.stet().clearCache();

    mine.sh(listing + " | diff - .before");
  }

  @Test
  void aHitPutsOffEviction() throws IOException {
    script("head -c 100000 /dev/zero; cat \"$1\"");
    both(job -> job.cacheSize(350_000));
    for (String name : List.of("f00.txt", "f01.txt")) {
      mine.with(once -> once.only(name)).apply();
    }
    theirs.with(once -> once.only("f00.txt")).apply();
    for (String name : List.of("g.txt", "h.txt")) {
      mine.write("data/" + name, name);
      mine.apply();
    }
    theirs.delete("output");

    assertThat(theirs.stet().plan().items())
        .extracting(Item::result)
        .containsExactly(Result.RESTORED, Result.PLANNED);
  }

  @Test
  void anUnreachableCacheCostsOneWarning() throws IOException {
    cache = Files.writeString(root.resolve("file"), "").resolve("cache");

    assertThat(mine.apply().processed()).isEqualTo(2);
    assertThat(mine.warnings).singleElement().asString().contains(cache.toString());
    mine.apply();
    assertThat(mine.warnings).isEmpty();
  }

  @Test
  void aCacheAmongTheInputsIsNoInputAndClearingSparesOtherFiles() throws IOException {
    cache = mine.at("data/cache");
    Path other = mine.write("data/cache/v1/ab/notes.txt", "mine");
    mine.apply();
    assertThat(mine.apply().inputs()).isEqualTo(2);

    assertThat(mine.stet().clearCache().caches().getLast().entries()).isEqualTo(2);

    assertThat(Trees.files(cache, _ -> true)).containsExactly(cache.relativize(other).toString());
  }

  @Test
  void aPrivateOutputIsNotReadableByThoseWhoOnlyReadTheCache() throws Exception {
    mine.sh("mkdir -m 2775 " + cache);
    both(job -> job.shell("cp {in} {out}; chmod 600 {out}"));

    assertThat(restoredForThem()).isEqualTo(2);

    mine.sh("test \"$(grep -rl 'input 00' " + cache + " | xargs stat -c %a)\" = 640");
    theirs.sh("test $(stat -c %a output/f00.txt) = 600");
  }

  @Test
  void aPathOfTheOtherProjectInAnyFileThatWasReadIsAMiss() throws IOException {
    script("cat \"$1\" \"$(cat conf.json)\"");
    for (Scratch job : List.of(mine, theirs)) {
      job.write("table", "1");
      job.write("conf.json", mine.at("table").toString());
    }

    assertThat(restoredForThem()).isZero();
  }

  @Test
  void aFileThatIsFoundFromTheInputCountsAboveAnotherSrc() throws IOException {
    script("cat \"$1\" \"$(dirname \"$(dirname \"$1\")\")/meta\"");
    for (String year : List.of("2023", "2024")) {
      mine.write(year + "/meta", year);
      mine.write(year + "/raw/a", "a");
      mine.src = year + "/raw";
      mine.with(once -> once.out(Path.of("out" + year))).apply();
    }

    assertThat(mine.read("out2024/a")).isEqualTo("a2024");
  }

  @Test
  void aFurtherInputThatAWildcardFindsIsAMiss() throws IOException {
    script("cat \"$(dirname \"$1\")\"/*.txt");
    mine.delete("data/f01.txt");

    assertThat(restoredForThem()).isZero();
  }

  @Test
  void aProjectOfAnotherNameMissesOnlyIfItAsksForThatName() throws IOException {
    theirs =
        new Scratch(root.resolve("you/copy"))
            .set(job -> job.cache(cache).shell("sh work.sh {in} > {out}"));
    theirs.fill(2, "input");
    script("cat \"$1\"");
    assertThat(restoredForThem()).isEqualTo(2);
    script("basename \"$(pwd)\"");

    assertThat(restoredForThem()).isZero();
  }

  @Test
  void aFileThatTheCommandReadsAndThenChangesServesNoOne() throws IOException {
    script("cat .state; echo more >> .state");
    both(job -> job.only("f00.txt"));
    mine.write(".state", "");
    theirs.write(".state", "more\n");

    assertThat(restoredForThem()).isZero();
  }

  @Test
  void eachCloneMayHaveItsOwnVirtualEnvironment() throws Exception {
    mine.need("python3");
    for (Scratch job : List.of(mine, theirs)) {
      job.sh("/usr/bin/python3 -m venv --without-pip .venv");
      job.write("work.py", "import sys\nprint(open(sys.argv[1]).read())\n");
      job.shell(".venv/bin/python work.py {in} > {out}");
    }

    assertThat(restoredForThem()).isEqualTo(2);
  }

  @Test
  void forceLeavesTheResultsOfAnotherProject() throws IOException {
    script("cat \"$1\" mark");
    mine.write("mark", "m");
    theirs.write("mark", "t");
    theirs.apply();
    mine.apply(Option.FORCE);
    theirs.delete("output");

    assertThat(theirs.apply().restored()).isEqualTo(2);
  }

  @Test
  void resultsFromBeforeTheKeyStillServeOneWayBack() throws IOException {
    Path later = cache;
    mine = new Scratch(root.resolve("alone")).shell("cat {in} > {out}");
    mine.fill(2, "input");
    mine.apply();
    mine.set(job -> job.cache(later));
    mine.with(once -> once.shell("cat {in} {in} > {out}")).apply();

    assertThat(mine.apply().restored()).isEqualTo(2);
  }

  @Test
  void aPlanDoesNotCountResultsWhoseFilesAreGone() throws Exception {
    mine.apply();
    mine.sh("grep -rl 'input 00' " + cache + " | xargs rm");

    assertThat(theirs.stet().plan().summary().restored()).isEqualTo(1);
  }

  @Test
  void aNewCacheIsNoMoreOpenThanTheOutputs() throws Exception {
    mine.sh("chmod 700 .");
    mine.apply();

    mine.sh("test $(stat -c %a " + cache + ") = 700");
  }

  @Test
  void aLibraryBesideTheProjectCountsBesideTheAskers() throws IOException {
    script("cat \"$1\" \"$(dirname \"$(pwd -P)\")/lib/python3/site-packages/m.py\"");
    mine.write("../lib/python3/site-packages/m.py", "1");
    theirs.write("../lib/python3/site-packages/m.py", "2");

    assertThat(restoredForThem()).isZero();
  }

  @Test
  void anItemThatFailedIsServedOnceItsToolIsThere() throws IOException {
    script("cat \"$1\" table");
    mine.write("table", "t");
    assertThat(theirs.apply().failed()).isEqualTo(2);
    theirs.write("table", "t");

    assertThat(restoredForThem()).isEqualTo(2);
  }
}
