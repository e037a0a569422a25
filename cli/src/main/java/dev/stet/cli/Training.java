package dev.stet.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;

/**
 * Runs a few nights of a small job in the current folder. The build records the start-up cache from
 * this run, so the cache holds the classes that it loads.
 */
final class Training {
  /** So many fill more than one block of a snapshot. */
  private static final int INPUTS = 800;

  private static final int BYTES_FOR_VECTOR_KERNEL = 65 << 20;

  private Training() {}

  static void main() throws IOException {
    for (int n = 0; n < INPUTS; n++) {
      write("data/d" + n % 4 + "/f" + n + ".bin", n == 0 ? BYTES_FOR_VECTOR_KERNEL : 4000 + n);
    }
    Files.writeString(
        Path.of("stet.toml"),
        """
        src = "data"
        include = ["*.bin"]
        out = "output"
        command = ["cp", "{flag}", "{in}", "{out}"]
        jobs = 2

        [params]
        flag = "-fv"
        """);
    stet("hash", "data/d0/f0.bin", "data/d1/f1.bin");
    stet("hash", "--plain", "data/d0/f0.bin");
    stet("apply");
    write("data/d1/f1.bin", 100);
    write("data/d1/new.bin", 100);
    Files.delete(Path.of("data/d2/f2.bin"));
    stet("plan");
    stet("apply", "--json", "-f", "stet.toml", "-j2", "--no-stdout");
    for (int night = 0; night < 5; night++) {
      stet("apply");
      stet("apply", "--quiet", "--check", "stat");
      stet("apply", "--quiet", "--check", "mtime");
    }
    stet("report");
    goBack();
    runSteps();
  }

  private static void goBack() throws IOException {
    Files.writeString(
        Path.of("stet.toml"),
        """
        src = "data/d3"
        include = "f1*"
        out = "back"
        shell = "echo {level} | cat - {in} > {out}"
        """);
    for (String level : new String[] {"1", "2", "1", "2"}) {
      stet("apply", "--yes", "--param", "level=" + level);
    }
    stet("rollback", "--yes");
    stet("apply", "--yes", "--param", "level=3", "--cache", "shared");
    stet("apply", "--param", "level=3", "--cache", "shared", "--out", "clone");
  }

  private static void runSteps() throws IOException {
    Files.writeString(
        Path.of("stet.toml"),
        """
        check = "stat"
        [steps.copy]
        src = "data"
        exclude = "f0.bin"
        out = "copy"
        command = ["cp", "{in}", "{out}"]
        [steps.join]
        from = "copy"
        group = "{dir}"
        out = "join"
        shell = "ls . /usr > /dev/null; cat {in} > {out}"
        [steps.all]
        from = "join"
        group = "all"
        out = "all"
        command = ["cat", "{in}"]
        stdout = true
        """);
    // An edit that keeps the size takes other code than one that does not.
    for (int night = 0; night < 4; night++) {
      write("data/d1/f1.bin", 200 + night / 2);
      stet("apply");
      stet("apply", "--quiet");
    }
  }

  private static void stet(String... args) {
    Main.main(args);
  }

  /** Writes an input that is dated in the past, as a real night's inputs are. */
  private static void write(String name, int size) throws IOException {
    Path file = Path.of(name);
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.write(file, Arrays.copyOf(Long.toString(System.nanoTime()).getBytes(US_ASCII), size));
    Files.setLastModifiedTime(file, FileTime.fromMillis(System.currentTimeMillis() - 3_600_000));
  }
}
