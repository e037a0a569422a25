package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Several processes store, read and evict in one shared folder at once, and some are killed. If the
 * tests run as root, the processes belong to two users who have no group in common. The system
 * property {@code stet.stress} says how many runs each project makes.
 */
class SharedCacheStressIT extends InProject {
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");
  private static final int PROJECTS = 4;
  private static final int INPUTS = 12;
  private static final int LEVELS = 4;
  private static final int LINES = 2000;

  /** The outputs of one level take about 300 KiB, so the cache holds half of all results. */
  private static final long LIMIT = 600 * 1024;

  private static final String SETTINGS =
      """
      src = "data"
      out = "output"
      command = ["sh", "work.sh", "{in}", "{out}", "{level}"]
      cache = "../shared"
      cache-size = "600K"
      guard = 1
      jobs = 2
      """;

  /** The projects have two marks between them, so one key has several candidates. */
  private static final String MARKED =
      """
      read -r text < "$1"
      read -r mark < mark
      yes "$text $3 $mark" | head -n %d > "$2"
      echo "beside $text $3" > "$2.aux"
      """
          .formatted(LINES);

  private final AtomicInteger hits = new AtomicInteger();
  private final AtomicInteger kills = new AtomicInteger();

  /** The launcher is copied, since the checkout may be closed to other users. */
  @BeforeEach
  void layOutTheProjects() throws Exception {
    ok("cp -a '%s/.' installed".formatted(Path.of(LAUNCHER).getParent().getParent()));
    ok("chmod -R a+rX . && mkdir -m 777 shared");
    Outside.need(
        "a JDK that any user may run",
        asUserOf(0) + "test -x '" + root + "/installed/runtime/bin/java'");
    for (int project = 0; project < PROJECTS; project++) {
      write(project + "/stet.toml", SETTINGS);
      write(project + "/work.sh", MARKED);
      write(project + "/mark", markOf(project) + "\n");
      for (int n = 0; n < INPUTS; n++) {
        write(project + "/data/" + n + ".txt", "input " + n + "\n");
      }
      if (IS_ROOT) {
        ok("chown -R %d %d".formatted(userOf(project), project));
      }
    }
  }

  /** JUnit would warn of a link that leads out of a temporary folder. */
  @AfterEach
  void removeTheLinkToTheJdk() throws IOException {
    Files.deleteIfExists(root.resolve("installed/runtime"));
  }

  @Test
  void everyRunThatEndsLeavesWhatAFullRebuildWouldAndTheSizeHolds() throws Exception {
    List<Callable<Void>> users = new ArrayList<>();
    for (int project = 0; project < PROJECTS; project++) {
      int own = project;
      users.add(
          () -> {
            runAgainAndAgain(own);
            return null;
          });
    }
    try (ExecutorService threads = Executors.newFixedThreadPool(PROJECTS)) {
      for (Future<Void> user : threads.invokeAll(users)) {
        user.get();
      }
    }
    assertThat(kills).as("the runs that were killed before their end").hasPositiveValue();
    assertThat(hits).as("the results that were served meanwhile").hasPositiveValue();

    // A level that is new makes each user evict what the other has stored.
    for (int project = 0; project < 2; project++) {
      finish(project, LEVELS + project).counts("processed", INPUTS);
      assertThat(bytesInTheCache()).isBetween(LIMIT / 3, LIMIT);
      finish(1 - project, LEVELS + project).counts("restored", INPUTS);
    }
    System.out.printf("%s kills, %s hits: all converged%n", kills, hits);
  }

  private void runAgainAndAgain(int project) throws Exception {
    Random random = new Random(project);
    for (int run = 0; run < Integer.getInteger("stet.stress", 8); run++) {
      if (random.nextInt(3) == 0) {
        ok("rm -rf %d/output".formatted(project));
      }
      int level = random.nextInt(LEVELS);
      if (run % 2 == project % 2) {
        kill(project, level, random);
      } else {
        hits.addAndGet((Integer) finish(project, level).summary().get("restored"));
      }
    }
  }

  private Ran finish(int project, int level) throws Exception {
    Ran ran = Outside.run(apply(project, level)).exits(0);
    assertThat(ran.err()).as("the warnings").isEmpty();
    Map<String, String> rebuilt = new TreeMap<>();
    for (int n = 0; n < INPUTS; n++) {
      rebuilt.put(
          n + ".txt", "input %d %d %s\n".formatted(n, level, markOf(project)).repeat(LINES));
      rebuilt.put(n + ".txt.aux", "beside input %d %d\n".formatted(n, level));
    }
    assertThat(root.resolve(project + "/output").toFile().list())
        .filteredOn(name -> !name.equals(".stet"))
        .containsExactlyInAnyOrderElementsOf(rebuilt.keySet());
    for (Map.Entry<String, String> file : rebuilt.entrySet()) {
      assertThat(root.resolve(project + "/output/" + file.getKey())).hasContent(file.getValue());
    }
    return ran;
  }

  /** The kill comes soon after some line, so it may strike a look-up, a store or the eviction. */
  private void kill(int project, int level, Random random) throws Exception {
    int lines = random.nextBoolean() ? 1 : 1 + random.nextInt(INPUTS + 1);
    Process run = apply(project, level).redirectErrorStream(true).start();
    try {
      BufferedReader printed = run.inputReader();
      assertTimeoutPreemptively(Outside.TIMEOUT, () -> printed.lines().limit(lines).toList());
      Thread.sleep(random.nextInt(lines == 1 ? 400 : 20));
    } finally {
      run.toHandle().destroyForcibly();
    }
    assertThat(run.waitFor()).isIn(0, 137);
    kills.addAndGet(run.exitValue() == 0 ? 0 : 1);
  }

  /** The umask would close each new file to the other user, if stet left it at that. */
  private ProcessBuilder apply(int project, int level) {
    String line = "umask 077; exec %s../installed/bin/stet apply --json --param level=%d";
    return new ProcessBuilder("sh", "-c", line.formatted(asUserOf(project), level))
        .directory(root.resolve(Integer.toString(project)).toFile());
  }

  private long bytesInTheCache() throws IOException {
    try (Stream<Path> tree = Files.walk(root.resolve("shared"))) {
      return tree.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private static String markOf(int project) {
    return project == PROJECTS - 1 ? "x" : "m";
  }

  private static int userOf(int project) {
    return 65533 + project % 2;
  }

  private static String asUserOf(int project) {
    return IS_ROOT
        ? "setpriv --reuid %d --regid %<d --clear-groups ".formatted(userOf(project))
        : "";
  }
}
