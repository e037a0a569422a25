package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Kills real runs at random moments, and holds the run after each to a full rebuild. The system
 * property {@code stet.soak} says how many kills (two by default), and {@code stet.soak.seed} picks
 * the edits.
 */
class SoakIT extends InProject {
  private static final int INPUTS = 30;

  /** Writes in several steps: a file, a file with a sidecar, or a folder, as the input says. */
  private static final String WORK_IN_STEPS =
      """
      #!/bin/sh
      read -r shape rest < "$1"
      out=$2
      case $shape in
        sidecar) echo "beside $rest $3" > "$2.aux";;
        folder) mkdir "$2"; out=$2/part-$rest;;
      esac
      echo "$shape $rest" > "$out"
      echo "$3" >> "$out"
      """;

  private final Random luck = new Random(Long.getLong("stet.soak.seed", 1));
  private final Map<String, String> inputs = new TreeMap<>();
  private int level;

  @Test
  void theRunAfterEachKillLeavesWhatAFullRebuildWouldAndTheNextDoesNothing() throws Exception {
    write("work.sh", WORK_IN_STEPS);
    write(
        "stet.toml",
        """
        src = "data"
        out = "output"
        command = ["./work.sh", "{in}", "{out}", "{level}"]
        on-delete = "delete"
        guard = 1
        jobs = 3
        """);
    edit(2 * INPUTS);
    int kills = Integer.getInteger("stet.soak", 2);
    int midway = 0;
    long span = TimeUnit.MILLISECONDS.toNanos(500);
    for (int killed = 0; killed < kills; ) {
      Map<String, String> earlier = new TreeMap<>(inputs);
      int earlierLevel = level;
      edit(INPUTS / 2);
      level += luck.nextInt(4) == 0 ? 1 : 0;
      String flags =
          " --json --param level=%d --check "
              + List.of("hash", "stat", "mtime").get(luck.nextInt(3));
      boolean hit =
          killWithin(span, flags.formatted(level) + (luck.nextInt(8) == 0 ? " --force" : ""));
      // Follows the length of a run on this machine, so that about one in ten outlives its kill.
      span = hit ? span * 102 / 100 : span * 85 / 100;
      killed += hit ? 1 : 0;
      midway += hit && read("run.out").contains("\"processed\"") ? 1 : 0;
      if (luck.nextBoolean()) {
        restore(earlier);
        level = earlierLevel;
      }

      ok("stet apply" + flags.formatted(level));

      assertThat(outputs()).as("the outputs after kill " + killed).isEqualTo(rebuilt());
      ok("stet apply" + flags.formatted(level)).counts("todo", 0).counts("pruned", 0);
    }
    assertThat(midway)
        .as("kills that came after an item was finished")
        .isGreaterThanOrEqualTo(kills / 10);
    System.out.printf(
        "%d kills, %d of them after an item was finished: all converged%n", kills, midway);
  }

  /** The time counts from the first line of output, since a JVM that is starting writes nothing. */
  private boolean killWithin(long nanos, String flags) throws Exception {
    Path log = write("run.out", "");
    List<String> command = new ArrayList<>(List.of(LAUNCHER));
    Collections.addAll(command, ("apply" + flags).split(" "));
    Process run =
        new ProcessBuilder(command)
            .directory(root.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Outside.until("the run starts", () -> Files.size(log) > 0 || !run.isAlive());
      run.waitFor(Duration.ofNanos(luck.nextLong(nanos)));
    } finally {
      run.destroyForcibly();
    }
    assertThat(run.waitFor()).as(read("run.out")).isIn(0, 137);
    return run.exitValue() != 0;
  }

  private void edit(int count) throws IOException {
    Map<String, String> next = new TreeMap<>(inputs);
    for (int n = 0; n < count; n++) {
      int number = luck.nextInt(INPUTS);
      String name = "d" + number % 4 + "/f" + number + ".txt";
      if (luck.nextInt(8) == 0) {
        next.remove(name);
      } else {
        next.put(
            name,
            List.of("file", "sidecar", "folder").get(luck.nextInt(3)) + " " + luck.nextInt(3));
      }
    }
    restore(next);
  }

  private void restore(Map<String, String> wanted) throws IOException {
    for (String name : List.copyOf(inputs.keySet())) {
      if (!wanted.containsKey(name)) {
        Files.delete(root.resolve("data/" + name));
        inputs.remove(name);
      }
    }
    for (Map.Entry<String, String> input : wanted.entrySet()) {
      if (!input.getValue().equals(inputs.put(input.getKey(), input.getValue()))) {
        write("data/" + input.getKey(), input.getValue() + "\n");
      }
    }
  }

  private Map<String, String> rebuilt() {
    Map<String, String> files = new TreeMap<>();
    inputs.forEach(
        (name, text) -> {
          String rest = text.substring(text.indexOf(' ') + 1);
          files.put(
              text.startsWith("folder") ? name + "/part-" + rest : name,
              text + "\n" + level + "\n");
          if (text.startsWith("sidecar")) {
            files.put(name + ".aux", "beside " + rest + " " + level + "\n");
          }
        });
    return files;
  }

  private Map<String, String> outputs() throws IOException {
    Path out = root.resolve("output");
    assertThat(out.resolve(".stet/staging.tmp")).doesNotExist();
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> tree = Files.walk(out)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        if (!file.startsWith(out.resolve(".stet"))) {
          files.put(out.relativize(file).toString(), Files.readString(file));
        }
      }
    }
    return files;
  }
}
