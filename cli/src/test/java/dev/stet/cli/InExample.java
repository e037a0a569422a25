package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;

/** A copy of one example in job/, which a test changes, runs and compares with a full rebuild. */
abstract class InExample extends InProject {
  private final String example;
  private final List<String> madeFiles;

  /** The globs in {@code madeFiles} name the files and folders that the example's job writes. */
  InExample(String example, String... madeFiles) {
    this.example = example;
    this.madeFiles = List.of(madeFiles);
  }

  @BeforeEach
  void copyTheExample() throws Exception {
    copySources(CHECKOUT.resolve("fixtures").resolve(example), "job");
  }

  /** The flags that every run of the example needs. */
  String flags() {
    return "";
  }

  /** Runs the job, which must not warn, and must list exactly these items. */
  void assertApplyDoes(String... items) throws Exception {
    Ran ran = ok("stet apply -f job --json " + flags());
    assertThat(ran.lines("item").stream().map(InExample::describe))
        .as(ran.out())
        .containsExactlyInAnyOrder(items);
    assertThat(ran.err()).isEmpty();
    ran.counts("tried", 0);
  }

  /** Builds the job's present sources in an empty folder, and compares every file. */
  void assertSameAsAFullRebuild() throws Exception {
    copySources(root.resolve("job"), "fresh");
    ok("stet apply -f fresh --cache off " + flags());
    assertSameFilesAs("fresh");
  }

  void assertSameFilesAs(String folder) throws Exception {
    ok("diff -r -x .stet -x __pycache__ job " + folder);
  }

  /** Replaces the folder {@code to} with a copy that lacks everything which a run writes. */
  void copySources(Path from, String to) throws Exception {
    String excludes =
        madeFiles.stream().map("--exclude '%s'"::formatted).collect(Collectors.joining(" "));
    ok(
        "rm -rf %2$s && mkdir %2$s && tar -c -C '%1$s' --exclude .stet --exclude __pycache__ %3$s . | tar -x -C %2$s"
            .formatted(from, to, excludes));
  }

  void replace(String path, String before, String after) throws Exception {
    assertThat(read(path)).contains(before);
    write(path, read(path).replace(before, after));
  }

  /** For example "processed map: p1-normal". The step is left out unless it tells more. */
  private static String describe(Map<String, Object> item) {
    Object step = item.get("step");
    Object path = item.get("path");
    if (step == null || step.equals(path)) {
      return item.get("result") + " " + path;
    }
    return item.get("result") + " " + step + ": " + path;
  }
}
