package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.Stet;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * Any file that a traced command read, under any name and by any route, redoes its item when it is
 * edited. Real commands run here.
 */
class TraceLawsTest {
  /** Innocent files that look like those which a rule passes over, and those that once were. */
  private static final List<String> NAMES =
      List.of(
          "table",
          "sales-journal",
          "notes-shm",
          "notes-wal",
          "Cargo.lock",
          "open.gdb.lock",
          ".hidden",
          "backup~",
          ".main.py.swp",
          "main.cpython-311.pyc",
          "main.cpython-311.pyc.1",
          "night.log",
          "a.note",
          "1234",
          "__pycache__",
          "it's \n odd");

  private static final List<String> FOLDERS =
      List.of(
          "job",
          "job/conf",
          "job/data",
          "job/output",
          "job/__pycache__",
          "job/.git",
          "job/conf/.stet",
          "job/venv/site-packages",
          "job/proc",
          "job/usr/lib",
          "job/tmp/hsperfdata_user",
          "home",
          "home/.cache/models",
          "elsewhere");

  /** Each prints the file $f. $w is a folder that the command may use. */
  private static final List<String> ROUTES =
      List.of(
          "cat \"$f\"",
          "cd \"${f%/*}\"; cat \"./${f##*/}\"",
          "cat \"${f%/*}/../$(basename \"${f%/*}\")/${f##*/}\"",
          "ln -s \"$f\" $w/link; cat $w/link; rm $w/link",
          "ln -s \"${f%/*}\" $w/folder; cat \"$w/folder/${f##*/}\"; rm $w/folder",
          "ln -s \"$f\" \"$STET_OUT.link\"; cat \"$STET_OUT.link\"; rm \"$STET_OUT.link\"",
          "ln -s /dev/null $w/link; cat $w/link; ln -sf \"$f\" $w/link; cat $w/link; rm $w/link",
          "ln \"$f\" $w/second; cat $w/second; rm $w/second",
          "mv \"$f\" $w/moved; cat $w/moved; mv $w/moved \"$f\"",
          "touch \"$f\"; cat \"$f\"",
          "chmod 640 \"$f\"; cat \"$f\"",
          ": >> \"$f\"; cat \"$f\"",
          "cat <> \"$f\"",
          "cp \"$f\" $w/copy; cat $w/copy; cp $w/copy \"$f\"",
          "exec 7< \"${f%/*}\"; cat \"/proc/self/fd/7/${f##*/}\"",
          "cat \"/proc/self/root$f\"",
          "cd \"${f%/*}\"; cat \"/proc/$$/cwd/${f##*/}\"",
          "ls -al \"${f%/*}\" > /dev/null; cat \"$f\"",
          "mkdir -p \"${f%/*}\"; [ -e \"$f\" ] || printf one > \"$f\"; cat \"$f\"");

  @Provide
  Arbitrary<String> names() {
    return Arbitraries.of(NAMES);
  }

  @Provide
  Arbitrary<String> folders() {
    return Arbitraries.of(FOLDERS);
  }

  @Provide
  Arbitrary<String> routes() {
    return Arbitraries.of(ROUTES);
  }

  @Property(tries = 120, shrinking = ShrinkingMode.OFF)
  void anEditOfAFileThatWasReadRedoesTheItem(
      @ForAll("names") String name,
      @ForAll("folders") String folder,
      @ForAll("routes") String route)
      throws IOException {
    Path root = Files.createTempDirectory("stet-laws").toRealPath();
    try {
      Path file = root.resolve(folder).resolve(name);
      if (!route.contains("printf one")) {
        write(file, "one");
      }
      write(root.resolve("job/data/a.txt"), "input");
      write(root.resolve("job/run.sh"), route);
      Stet stet =
          Stet.of(
              Job.from(Path.of("data"))
                  .directory(root.resolve("job"))
                  .include("a.txt")
                  .out(Path.of("output"))
                  .command("sh", "run.sh")
                  .stdout(true)
                  .env("HOME", root.resolve("home").toString())
                  .env("f", file.toString())
                  .env("w", Files.createDirectory(root.resolve("work")).toString())
                  .build());
      if (folder.equals("job/output") && route.startsWith("ls")) {
        // An item that lists out and reads another file there is in doubt once out gains a name.
        stet.apply();
      }
      assertGives(stet, root, "one");
      write(file, "two");
      assertGives(stet, root, "two");
    } finally {
      try (Stream<Path> tree = Files.walk(root)) {
        for (Path each : tree.toList().reversed()) {
          Files.delete(each);
        }
      }
    }
  }

  private static void assertGives(Stet stet, Path root, String text) throws IOException {
    Heard heard = new Heard();
    stet.listening(heard).apply();
    heard.ok();
    assertThat(root.resolve("job/output/a.txt")).hasContent(text);
    Summary next = stet.apply();
    assertThat(next.todo() + next.trials().inDoubt()).as("the work of the next run").isZero();
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
