package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Outputs that commands write in place. */
class MakesTest extends WithJobFile {
  private static final String TRAIN =
      """
      [steps.prepare]
      shell = "tr a-z A-Z < data/raw > data/prepared"
      makes = "data/prepared"
      [steps.train]
      needs = "prepare"
      shell = "mkdir plots; cat data/prepared rate > model; ! grep -q FAIL model || exit 1; cp model plots/$(cat rate).png"
      makes = ["model", "plots/"]
      """;

  @BeforeEach
  void layOut() throws IOException {
    scratch.write("data/raw", "raw");
    scratch.write("rate", "1");
  }

  @Test
  void equalBytesSpareLaterStepsAndOldFilesOfAFolderGo() throws IOException {
    job(TRAIN);
    assertThat(apply()).containsExactly("prepare PROCESSED", "train PROCESSED");
    assertIdle();

    FileTime made = Files.getLastModifiedTime(scratch.at("data/prepared"));
    scratch.write("data/raw", "RAW");
    assertThat(apply()).containsExactly("prepare PROCESSED");
    assertThat(Files.getLastModifiedTime(scratch.at("data/prepared"))).isEqualTo(made);

    scratch.write("rate", "2");
    assertThat(apply()).containsExactly("train PROCESSED");
    assertThat(scratch.tree("plots")).isEqualTo(Map.of("2.png", "RAW2"));
    assertIdle();
  }

  @Test
  void aFailurePutsTheOldOutputsBack() throws IOException {
    job(TRAIN);
    apply();
    scratch.write("rate", "FAIL");
    assertThat(apply()).containsExactly("train FAILED");
    assertThat(scratch.read("model")).isEqualTo("RAW1");
    assertThat(scratch.tree("plots")).isEqualTo(Map.of("1.png", "RAW1"));
  }

  @Test
  void aCommandNeverSeesItsEarlierOutput() throws IOException {
    job("shell = 'cat rate >> log.txt'\nmakes = 'log.txt'");
    apply();
    scratch.write("rate", "2");
    apply();
    assertThat(scratch.read("log.txt")).isEqualTo("2");
  }

  @Test
  void aPathThatTheCommandDoesNotMakeFailsItsItem() throws IOException {
    scratch.write("b", "older");
    job("shell = 'echo a > a'\nmakes = ['a', 'b']");
    assertThat(apply()).containsExactly("job FAILED");
    assertThat(scratch.failure().error()).contains("did not make b");
    assertThat(scratch.at("a")).doesNotExist();
    assertThat(scratch.read("b")).isEqualTo("older");
  }

  @Test
  void aFolderThatWasThereStaysWithTheUsersFiles() throws IOException {
    scratch.write("plots/.gitkeep", "");
    job("shell = 'cp rate plots/$(cat rate).png'\nmakes = 'plots/'");
    apply();
    scratch.write("rate", "2");
    assertThat(apply()).containsExactly("job PROCESSED");
    assertThat(scratch.tree("plots")).isEqualTo(Map.of(".gitkeep", "", "2.png", "2"));
    assertIdle();
  }

  @Test
  void aUsersFolderStaysWhenItsLastOutputGoes() throws IOException {
    scratch.write("in/a", "1");
    scratch.write("in/b", "1");
    Files.createDirectories(scratch.at("tables/a"));
    Files.createDirectories(scratch.at("tables/b"));
    job(
        "src = 'in'\non-delete = 'delete'\nshell = 'cp {in} tables/{name}/t'\nmakes = 'tables/{name}/'");
    apply();
    scratch.delete("in/a");
    assertThat(apply()).containsExactly("a PRUNED");
    assertThat(scratch.at("tables/a")).isEmptyDirectory();
    scratch.write("in/a", "2");
    assertThat(apply()).containsExactly("a PROCESSED");
  }

  @Test
  void aFolderThatAllItemsShareKeepsItsRights() throws IOException {
    Files.setPosixFilePermissions(
        Files.createDirectory(scratch.at("parts")), PosixFilePermissions.fromString("rwx------"));
    job("shell = 'cp rate parts/p-$(cat rate).csv'\nmakes = 'parts/p-*.csv'");
    apply();
    scratch.write("rate", "2");
    apply();
    assertThat(scratch.tree("parts")).containsOnlyKeys("p-2.csv");
    assertThat(Files.getPosixFilePermissions(scratch.at("parts")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void aStrayFileInAFolderThatTheCommandCreatesIsNamedInEveryRun() throws IOException {
    job(TRAIN);
    apply();
    scratch.write("plots/.DS_Store", "");
    assertIdle();
    scratch.write("plots/9.png", "by hand");
    for (int run = 0; run < 2; run++) {
      assertThat(apply()).isEmpty();
      assertThat(scratch.warnings).singleElement().asString().contains("plots/9.png", "no record");
    }
  }

  @Test
  void aPrivateFolderStaysPrivate() throws IOException {
    job("shell = 'mkdir -m 700 keys; cp rate keys/key'\nmakes = 'keys/'");
    apply();
    assertThat(Files.getPosixFilePermissions(scratch.at("keys")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void aGlobHasWhatTheCommandWroteAndNoFileOfTheUsers() throws IOException {
    scratch.write("in/a[1]", "1 2");
    scratch.write("in/b", "1");
    scratch.write("pages/b-logo.png", "mine");
    job(
        "src = 'in'\non-delete = 'delete'\nshell = 'for n in $(cat {in}); do echo $n > pages/{name}-$n.png; done'\nmakes = 'pages/{name}-*.png'");
    apply();
    scratch.write("in/a[1]", "3");
    scratch.delete("in/b");
    assertThat(apply()).containsExactly("a[1] PROCESSED", "b PRUNED");
    assertThat(scratch.tree("pages")).containsOnlyKeys("a[1]-3.png", "b-logo.png");
  }

  @Test
  void theCacheAndARollbackBringEarlierFilesBack() throws IOException {
    job(TRAIN);
    apply();
    scratch.write("rate", "2");
    apply();
    scratch.write("rate", "1");
    assertThat(apply()).containsExactly("train RESTORED");
    assertThat(scratch.tree("plots")).isEqualTo(Map.of("1.png", "RAW1"));

    stet().rollback(Option.YES);
    assertThat(scratch.read("model")).isEqualTo("RAW2");
    assertThat(scratch.tree("plots")).isEqualTo(Map.of("2.png", "RAW2"));
  }

  @Test
  void aSharedCacheServesAFreshCopy(@TempDir Path other) throws IOException {
    String text = "cache = '" + other.resolve("cache") + "'\n" + TRAIN;
    job(text);
    apply();

    scratch = new Scratch(other.resolve("project"));
    layOut();
    job(text);
    assertThat(apply()).containsExactly("prepare RESTORED", "train RESTORED");
    assertThat(scratch.tree("plots")).isEqualTo(Map.of("1.png", "RAW1"));
  }

  @Test
  void aTrialLeavesTheOutputsAsTheyWere() throws IOException {
    job(TRAIN);
    apply();
    scratch.write("rate", "2");
    stet().tryItems(1, scratch.at("model"));
    assertThat(scratch.trials).singleElement().matches(trial -> !trial.same());
    assertThat(scratch.read("model")).isEqualTo("RAW1");
    assertThat(scratch.tree("plots")).containsOnlyKeys("1.png");
  }

  @Test
  void existingFilesAreAdoptedVerifiedAndExplained() throws Exception {
    scratch.sh(
        "printf RAW > data/prepared; printf RAW1 > model; mkdir plots; cp model plots/1.png");
    job(TRAIN.replace("mkdir plots", "mkdir -p plots"));
    assertThat(stet().adopt().adopted()).isEqualTo(2);
    assertThat(apply()).isEmpty();
    assertThat(stet().why(scratch.at("plots/1.png")))
        .matches(why -> why.fresh() && why.step().equals("train"));

    scratch.editKeepingMtime("model", "RAW9");
    assertThat(stet().verify().todo()).isEqualTo(1);
    stet().repair();
    assertThat(apply()).containsExactly("train PROCESSED");
    assertThat(scratch.read("model")).isEqualTo("RAW1");
  }

  @Test
  void stepsFindTheirOrderFromWhatTheyRead() throws IOException {
    scratch.write("second.sh", "cat first > second");
    job(
        """
        [steps.second]
        command = "sh second.sh"
        makes = "second"
        [steps.first]
        shell = "sleep 0.3; cp rate first"
        makes = "first"
        """);
    assertThat(apply()).containsExactly("first PROCESSED", "second PROCESSED");
    scratch.write("rate", "2");
    apply();
    assertThat(scratch.read("second")).isEqualTo("2");
    assertIdle();
  }

  @Test
  void aFileThatTheCommandNamesIsNoPartOfItsOwnRecipe() throws IOException {
    job(
        """
        [steps.copy]
        command = "cp model final"
        makes = "final"
        [steps.train]
        command = "cp rate model"
        makes = "model"
        """);
    apply();
    assertIdle();
    scratch.write("rate", "2");
    assertThat(apply()).containsExactly("copy PROCESSED", "train PROCESSED");
    assertThat(scratch.read("final")).isEqualTo("2");
  }

  @Test
  void outputsBesideTheInputsAreNoInputsAndNoSidecars() throws IOException {
    scratch.write("in/a.tif", "a");
    job(
        "src = 'in'\nshell = 'cp {in} in/{name}.ovr; cp {in} in/{stem}_small.tif'\nmakes = ['in/{name}.ovr', 'in/{stem}_small.tif']");
    assertThat(apply()).containsExactly("a.tif PROCESSED");
    assertIdle();
  }

  @Test
  void anOutputThatNoNameTellsFromAnInputIsRefused() throws IOException {
    scratch.write("in/a.c", "a");
    String text = "src = 'in'\nshell = 'cp {in} in/{stem}'\nmakes = 'in/{stem}'\n";
    job(text);
    assertThat(refusal()).hasMessageContaining("would take as an input");
    job(text + "include = '*.c'");
    assertThat(apply()).containsExactly("a.c PROCESSED");
    assertIdle();
  }

  @Test
  void aStepTakesWhatAnotherMakesInItsSrc() throws IOException {
    job(
        """
        [steps.upper]
        src = "data"
        out = "upper"
        shell = "tr a-z A-Z < {in} > {out}"
        [steps.fetch]
        shell = "sleep 0.2; cp rate data/fetched"
        makes = "data/fetched"
        """);
    apply();
    assertThat(scratch.tree("upper")).isEqualTo(Map.of("raw", "RAW", "fetched", "1"));
    assertIdle();
  }

  @Test
  void anIndexBesideAnotherStepsOutputIsADependencyOfItsReaders() throws IOException {
    job(
        """
        [steps.sort]
        src = "data"
        out = "sorted"
        shell = "cp {in} {out}"
        [steps.index]
        from = "sort"
        shell = "cp rate {in}.ovr"
        makes = "sorted/{path}.ovr"
        [steps.call]
        from = "sort"
        needs = "index"
        out = "calls"
        shell = 'f={in}; cat $f $f.ovr > {out}'
        """);
    apply();
    scratch.write("rate", "2");
    apply();
    assertThat(scratch.read("calls/raw")).isEqualTo("raw2");
    scratch.write("data/raw", "new");
    apply();
    assertThat(scratch.warnings).isEmpty();
    assertThat(scratch.read("calls/raw")).isEqualTo("new2");
    assertIdle();
  }

  @Test
  void theSidecarsOfAShapefileNeedNoMention() throws IOException {
    job(
        "shell = 'for e in shp shx dbf; do cp rate roads.$e; done; ! grep -q FAIL rate'\nmakes = 'roads.shp'");
    apply();
    scratch.write("rate", "FAIL");
    apply();
    assertThat(scratch.read("roads.dbf")).isEqualTo("1");
  }

  @Test
  void temporaryFilesInASharedFolderGoAndComeBack() throws IOException {
    job(
        """
        cache = "off"
        [steps.a]
        temporary = true
        shell = "cp data/raw work/a.txt"
        makes = "work/a.txt"
        [steps.b]
        temporary = true
        shell = "echo b > work/b.txt"
        makes = "work/b.txt"
        [steps.all]
        needs = ["a", "b"]
        shell = "cat work/* rate > all"
        makes = "all"
        """);
    apply();
    assertThat(scratch.at("work/a.txt")).doesNotExist();
    assertIdle();
    scratch.write("rate", "2");
    apply();
    assertThat(scratch.read("all")).isEqualTo("rawb\n2");
    assertThat(scratch.at("work/b.txt")).doesNotExist();
  }

  @Test
  void aPathThatMovesToAnotherStepIsKept() throws IOException {
    String text =
        """
        [steps.early]
        shell = "cp rate early%s"
        makes = ["early"%s]
        [steps.late]
        needs = "early"
        shell = "cp rate late%s"
        makes = ["late"%s]
        """;
    job(text.formatted("", "", "; cp rate both", ", 'both'"));
    apply();
    job(text.formatted("; cp rate both", ", 'both'", "", ""));
    apply();
    assertThat(scratch.read("both")).isEqualTo("1");
    assertIdle();
  }

  @Test
  void noTwoItemsShareAPath() throws IOException {
    scratch.write("in/a", "a");
    scratch.write("in/a-b", "b");
    job("src = 'in'\nshell = 'touch ran'\nmakes = ['{name}.o', 'all.log']");
    assertThat(refusal()).hasMessageContaining("a and a-b would both make all.log");
    job("src = 'in'\nshell = 'touch ran'\nmakes = 'p/{name}-*.png'");
    assertThat(refusal()).hasMessageContaining("would both make p/a-b-0.png");
    job(
        "[steps.x]\nsrc = 'in'\nshell = 'touch ran'\nmakes = 'p/{name}.txt'\n[steps.y]\nshell = 'touch ran'\nmakes = 'p/a.txt'");
    assertThat(refusal()).hasMessageContaining("would both make p/a.txt");
    job(
        "[steps.x]\nshell = 'touch ran'\nmakes = 'p/'\n[steps.y]\nneeds = 'x'\nshell = 'touch ran'\nmakes = 'p/a.txt'");
    assertThat(refusal()).hasMessageContaining("may share a folder, but not a path");
    assertThat(scratch.at("ran")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "makes = '../up' | not a path below",
        "makes = '/etc/x' | not a path below",
        "makes = '.stet/x' | keeps its state",
        "makes = '*.toml' | job file",
        "makes = 's3://bucket/x' | bucket",
        "makes = 'x'; out = 's3://bucket/x' | bucket",
        "makes = 'x'; out = 'output' | also has an out",
        "makes = 'x'; batch = 2 | batch",
        "makes = 'x'; reuse = true | reuse",
        "makes = 'data/{name}'; src = 'data' | matches the input raw"
      })
  void whatCannotWorkIsRefusedBeforeAnyWork(String keys, String complaint) throws IOException {
    job("shell = 'touch ran'\n" + keys.replace("; ", "\n"));
    assertThat(refusal()).hasMessageContaining(complaint);
    assertThat(scratch.at("ran")).doesNotExist();
  }

  @Test
  void messagesLeadToMakesAndToFolders() throws IOException {
    scratch.write("train.sh", "cp rate model");
    job("src = 'data'\nout = 'output'\ncommand = 'sh train.sh'");
    apply();
    assertThat(scratch.warnings).anyMatch(text -> text.contains("neither {in} nor {out}"));
    assertThat(scratch.failure().error()).contains("in makes");

    job("src = 'data'\nout = 'output'\nshell = 'cp {in} output/{name}'");
    apply();
    assertThat(scratch.failure().error()).contains("wrote output/raw by itself", "in makes");

    job(
        "src = 'data'\nout = 'pages'\nout-name = 'a.png'\nshell = 'touch {outdir}/a-0.png {outdir}/a-1.png'");
    apply();
    assertThat(scratch.failure().error()).contains("a-0.png, a-1.png", "make the output a folder");

    job(
        """
        [steps.split]
        src = "data"
        out = "split"
        shell = "mkdir {out}; cp {in} {out}/1; cp {in} {out}/2"
        [steps.count]
        from = "split"
        out = "count"
        shell = "ls {in} > {out}"
        """);
    apply();
    assertThat(scratch.warnings).singleElement().asString().contains("include = \"*/\"");
  }

  @Test
  void anActionWritesInPlace() throws IOException {
    Job job =
        Job.withoutInput()
            .directory(scratch.root)
            .makes("report/all.txt")
            .action("1", task -> Files.writeString(task.out(), "done"))
            .build();
    assertThat(Stet.of(job).apply().processed()).isEqualTo(1);
    assertThat(scratch.read("report/all.txt")).isEqualTo("done");
    assertThat(Stet.of(job).apply().todo()).isZero();
  }
}
