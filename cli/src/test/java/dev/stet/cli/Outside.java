package dev.stet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Runs real programs for tests. */
public final class Outside {
  /** This turns a hang into a failure. */
  static final Duration TIMEOUT = Duration.ofSeconds(90);

  private Outside() {}

  /** Skips the test if a program is missing, unless skips are forbidden. */
  public static void need(String program) throws Exception {
    need(program, "command -v " + program);
  }

  static void need(String what, String test) throws Exception {
    boolean found = run(new ProcessBuilder("sh", "-c", test)).status() == 0;
    if (System.getenv("STET_NO_SKIPS") != null) {
      assertThat(found).as(what + " is installed").isTrue();
    }
    assumeTrue(found, what + " is not installed");
  }

  /** Skips a test that starts a server or a cluster, if this run of the tests leaves those out. */
  static void needServers() {
    assumeFalse(Boolean.getBoolean("stet.noServers"), "./check all runs the tests with servers");
  }

  public static Ran run(ProcessBuilder command) throws Exception {
    Path out = Files.createTempFile("stet-test", ".out");
    Path err = Files.createTempFile("stet-test", ".err");
    Process process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(TIMEOUT)).as("%s ends", command.command()).isTrue();
      return new Ran(process.exitValue(), text(out), text(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }

  static void until(String what, Callable<Boolean> holds) throws Exception {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!holds.call()) {
      assertThat(deadline - System.nanoTime()).as("time left until " + what).isPositive();
      Thread.sleep(20);
    }
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
