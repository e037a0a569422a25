package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.job.Action;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Listener;
import dev.stet.report.Reason;
import dev.stet.report.Summary;
import dev.stet.report.Trial;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A job in a scratch folder that upper-cases data/ into output/, on a clock that tests can move.
 */
final class Scratch implements Listener {
  final Path root;
  String src = "data";
  final List<String> ran = new CopyOnWriteArrayList<>();
  final List<Item> items = new CopyOnWriteArrayList<>();
  final List<String> warnings = new CopyOnWriteArrayList<>();
  final List<String> notices = new CopyOnWriteArrayList<>();
  final List<Trial> trials = new CopyOnWriteArrayList<>();
  private final List<Consumer<JobBuilder>> settings = new ArrayList<>();
  private volatile Duration ahead = Duration.ZERO;

  Scratch(Path root) throws IOException {
    this.root = root;
    Files.createDirectories(root.resolve("data"));
  }

  Scratch set(Consumer<JobBuilder> setting) {
    settings.add(setting);
    return this;
  }

  Scratch shell(String line) {
    return set(job -> job.shell(line));
  }

  void pass(Duration time) {
    ahead = ahead.plus(time);
  }

  Stet stet() {
    return with(_ -> {});
  }

  /** With one more setting, for one operation. */
  Stet with(Consumer<JobBuilder> once) {
    JobBuilder job =
        Job.from(Path.of(src))
            .directory(root)
            .out(Path.of("output"))
            .clock(() -> Instant.now().plus(ahead))
            .action("1", this::upperCase);
    settings.forEach(setting -> setting.accept(job));
    once.accept(job);
    ran.clear();
    items.clear();
    warnings.clear();
    notices.clear();
    trials.clear();
    return Stet.of(job.build()).listening(this);
  }

  Summary apply(Option... options) {
    return stet().apply(options);
  }

  Map<String, Reason> reasons() {
    return stet().plan().items().stream().collect(Collectors.toMap(Item::path, Item::reason));
  }

  StetException refusal(Option... options) {
    StetException thrown = catchThrowableOfType(StetException.class, () -> apply(options));
    assertThat(thrown).as("a refusal").isNotNull();
    return thrown;
  }

  Failure failure() {
    return items.stream().flatMap(item -> item.failure().stream()).findFirst().orElseThrow();
  }

  void upperCase(Action.Task task) throws IOException {
    ran.add(task.path());
    String text = Files.readString(task.in());
    Files.writeString(task.out(), text.toUpperCase(Locale.ROOT));
    if (text.startsWith("FAIL")) {
      throw new IOException("cannot read this one");
    }
  }

  Path at(String path) {
    return Names.resolve(root, path);
  }

  Path write(String path, String text) throws IOException {
    Files.createDirectories(at(path).getParent());
    return Files.writeString(at(path), text);
  }

  void script(String path, String text) throws IOException {
    Files.setPosixFilePermissions(
        write(path, "#!/bin/sh\n" + text), PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  String read(String path) throws IOException {
    return Files.readString(at(path));
  }

  void delete(String path) throws IOException {
    try (Stream<Path> tree = Files.walk(at(path))) {
      for (Path each : tree.toList().reversed()) {
        Files.delete(each);
      }
    }
  }

  void fill(int count, String text) throws IOException {
    for (int n = 0; n < count; n++) {
      write("data/f%02d.txt".formatted(n), "%s %02d".formatted(text, n));
    }
  }

  void editKeepingMtime(String path, String text) throws IOException {
    FileTime before = Files.getLastModifiedTime(at(path));
    Files.setLastModifiedTime(write(path, text), before);
  }

  void backdate(String path) throws IOException {
    Files.setLastModifiedTime(at(path), FileTime.fromMillis(1_000_000_000_000L));
  }

  Map<String, String> tree(String folder) throws IOException {
    Map<String, String> files = new TreeMap<>();
    for (String name : Trees.files(at(folder), sub -> !sub.equals(".stet"))) {
      files.put(name, read(folder + "/" + name));
    }
    return files;
  }

  /** The outputs are a full rebuild's, and the next run does nothing. */
  void assertFresh() throws IOException {
    Map<String, String> wanted = tree("data");
    wanted.replaceAll((_, text) -> text.toUpperCase(Locale.ROOT));
    assertThat(tree("output")).isEqualTo(wanted);
    assertThat(apply().todo()).isZero();
  }

  /** Runs a line for sh in the job's folder, which must succeed. */
  void sh(String line) throws Exception {
    Process shell =
        new ProcessBuilder("sh", "-ec", line)
            .directory(root.toFile())
            .redirectErrorStream(true)
            .start();
    String log = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(shell.waitFor()).as(log).isZero();
  }

  /** Skips the test if a program is missing, unless skips are forbidden. */
  void need(String program) throws Exception {
    boolean found = new ProcessBuilder("sh", "-c", "command -v " + program).start().waitFor() == 0;
    Installed.need(program, found);
  }

  void awaitFile(String path) throws Exception {
    while (!Files.exists(at(path)) || Files.size(at(path)) == 0) {
      Thread.sleep(10);
    }
  }

  /** Waits for the death of the process whose id is in this file. */
  void awaitDeath(String pidFile) throws Exception {
    Path stat = Path.of("/proc", read(pidFile).strip(), "stat");
    try {
      while (!Files.readString(stat).contains(") Z ")) {
        Thread.sleep(10);
      }
    } catch (IOException e) {
      assertThat(stat).doesNotExist();
    }
  }

  @Override
  public void item(Item item) {
    items.add(item);
  }

  @Override
  public void warning(String message) {
    warnings.add(message);
  }

  @Override
  public void notice(String message) {
    notices.add(message);
  }

  @Override
  public void trial(Trial trial) {
    trials.add(trial);
  }
}
