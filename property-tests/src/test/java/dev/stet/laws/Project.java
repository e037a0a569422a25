package dev.stet.laws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.Stet;
import dev.stet.disk.Disk;
import dev.stet.job.Action;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A job on a {@link Disk}, with methods for all that its user does: edit files and run stet. */
final class Project {
  static final Duration AUDIT = Duration.ofDays(7);

  final World world;
  final Disk disk;

  /** The inputs for which the action writes half an output and then fails. */
  final Set<String> broken = new TreeSet<>();

  /** Hooks that run once, just before or just after the action reads an input. */
  final Map<String, Runnable> beforeReading = new ConcurrentHashMap<>();

  final Map<String, Runnable> afterReading = new ConcurrentHashMap<>();

  Path home;
  String out = "out";
  ModelRecipe recipe = ModelRecipe.FIRST;
  Globs globs = Globs.ALL_INPUTS;
  Consumer<JobBuilder> settings = _ -> {};
  Random random = new Random(1);

  Project(World world) {
    this(world, "/job");
  }

  Project(World world, String folder) {
    this.world = world;
    disk = new Disk(world.stamps());
    home = disk.path(folder);
    disk.byHand(() -> Files.createDirectories(at("data")));
    if (world.kind() == World.Kind.SPREAD) {
      disk.byHand(() -> disk.setMounted(Files.createDirectories(at("out/d")), true));
    }
    use(recipe);
  }

  Project(Project original) {
    world = original.world;
    disk = original.disk.copy();
    home = disk.path(original.home.toString());
    broken.addAll(original.broken);
    out = original.out;
    recipe = original.recipe;
    globs = original.globs;
    settings = original.settings;
  }

  Path at(String path) {
    return home.resolve(path);
  }

  Path state() {
    return at(
        switch (world.kind()) {
          case LOADING -> ".stet";
          case SPREAD, KEEPING_APART -> "var/state";
          default -> "out/.stet";
        });
  }

  void write(String path, String text) {
    disk.byHand(
        () -> {
          Files.createDirectories(at(path).getParent());
          Files.writeString(at(path), text, ISO_8859_1);
        });
  }

  void delete(String path) {
    disk.byHand(
        () -> {
          for (Path each : walk(at(path)).reversed()) {
            Files.delete(each);
          }
        });
  }

  void deleteWithEmptyFolders(String path) {
    delete(path);
    String folder = path.substring(0, path.lastIndexOf('/'));
    if (folder.contains("/") && files(folder).isEmpty()) {
      deleteWithEmptyFolders(folder);
    }
  }

  void use(ModelRecipe next) {
    recipe = next;
    write("lookup.csv", next.lookup());
  }

  /**
   * Reads each file under a folder, one character for each byte. It leaves out {@code out/.stet}.
   */
  SortedMap<String, String> files(String folder) {
    SortedMap<String, String> files = new TreeMap<>();
    disk.byHand(
        () -> {
          for (Path each : walk(at(folder))) {
            if (Files.isRegularFile(each)
                && !(folder.equals(out) && each.startsWith(at(out + "/.stet")))) {
              files.put(
                  at(folder).relativize(each).toString(),
                  new String(Files.readAllBytes(each), ISO_8859_1));
            }
          }
        });
    return files;
  }

  SortedMap<String, String> stored() {
    return files(state().toString());
  }

  /** Each input's content, followed by that of its companion. */
  SortedMap<String, String> inputs() {
    SortedMap<String, String> files = files("data");
    SortedMap<String, String> inputs = new TreeMap<>();
    files.forEach(
        (path, text) -> {
          if (path.endsWith(".txt")) {
            inputs.put(path, text + files.getOrDefault(path + ".meta", ""));
          } else if (path.startsWith(Edit.FOLDER_INPUT + "/")) {
            inputs.put(Edit.FOLDER_INPUT, text);
          }
        });
    return inputs;
  }

  SortedMap<String, String> selectedInputs() {
    SortedMap<String, String> inputs = inputs();
    inputs.keySet().removeIf(input -> !globs.selects(input));
    return inputs;
  }

  SortedMap<String, String> outputs() {
    return files(world.hasOut() ? out : "database");
  }

  /** What a full rebuild makes of one input. */
  Map<String, String> rebuilt(String input, String content) {
    return rebuilt(input, content, recipe);
  }

  Map<String, String> rebuilt(String input, String content, ModelRecipe under) {
    String main = world.hasOut() ? under.outputOf(input) : input;
    Map<String, String> files = new TreeMap<>();
    under
        .make(content, world.hasShapedOutputs())
        .forEach((suffix, text) -> files.put(main + suffix, text));
    return files;
  }

  Map<String, String> rebuilt() {
    Map<String, String> files = new TreeMap<>();
    inputs().forEach((input, content) -> files.putAll(rebuilt(input, content)));
    return files;
  }

  Heard apply(Option... options) {
    return run(_ -> {}, stet -> stet.apply(options));
  }

  /** Runs one operation, with one more setting, and then lets the disk recover from any fault. */
  Heard run(Consumer<JobBuilder> once, Consumer<Stet> operation) {
    Heard heard = attempt(once, operation);
    disk.recover(random);
    return heard;
  }

  Heard attempt(Consumer<JobBuilder> once, Consumer<Stet> operation) {
    Heard heard = new Heard();
    try {
      operation.accept(Stet.of(job(once, heard)).listening(heard));
    } catch (StetException e) {
      heard.stop = e;
    }
    return heard;
  }

  Plan plan(Consumer<JobBuilder> once, Option... options) {
    return Stet.of(job(once, new Heard())).plan(options);
  }

  /** Asserts that one clean run leaves what a full rebuild would, and returns what it did. */
  Heard assertConverges() {
    broken.clear();
    beforeReading.clear();
    afterReading.clear();
    Heard clean = apply().ok();
    assertRebuilt();
    assertThat(apply().ok().items).as("the work of the run after a clean one").isEmpty();
    return clean;
  }

  void assertRebuilt() {
    Map<String, String> outputs = outputs();
    Map<String, String> rebuilt = rebuilt();
    if (!world.isMirror()) {
      outputs.keySet().retainAll(rebuilt.keySet());
    }
    assertThat(outputs).as("the outputs, beside a full rebuild's").isEqualTo(rebuilt);
  }

  private Job job(Consumer<JobBuilder> once, Heard heard) {
    JobBuilder job =
        Job.from(at("data"))
            .directory(home)
            .state(state())
            .clock(disk::now)
            .include(globs.include.toArray(String[]::new))
            .exclude(globs.exclude.toArray(String[]::new))
            .companions("{name}.meta")
            .depends("lookup.csv")
            .param("p", recipe.param())
            .action(recipe.version(), batch -> workOnAll(batch, heard))
            .check(world.check())
            .audit(AUDIT)
            .checkOutputs(world.kind() != World.Kind.UNCHECKED)
            .onDelete(world.isMirror() ? OnDelete.DELETE : OnDelete.KEEP)
            .reuse(world.kind() == World.Kind.REUSING)
            .guard(1)
            .jobs(world.jobs())
            .readers(world.jobs());
    if (world.hasOut()) {
      job.out(at(out)).outName(recipe.outName());
    }
    if (world.batch() > 1) {
      job.batch(world.batch());
    }
    if (world.flaky()) {
      job.retries(1).retryDelay(Duration.ZERO);
    }
    settings.andThen(once).accept(job);
    return job.build();
  }

  private void workOnAll(Action.Task batch, Heard heard) throws IOException {
    for (Action.Task task : batch.batch()) {
      work(task, heard);
    }
  }

  private void work(Action.Task task, Heard heard) throws IOException {
    heard.ran.add(task.path());
    Optional.ofNullable(beforeReading.remove(task.path())).ifPresent(Runnable::run);
    Path companion = task.in().resolveSibling(task.in().getFileName() + ".meta");
    Path main = task.path().equals(Edit.FOLDER_INPUT) ? task.in().resolve("table") : task.in();
    String content =
        Files.readString(main) + (Files.exists(companion) ? Files.readString(companion) : "");
    ModelRecipe seen =
        new ModelRecipe(
            recipe.version(),
            task.params().get("p"),
            Files.readString(at("lookup.csv")),
            recipe.outName());
    Optional.ofNullable(afterReading.remove(task.path())).ifPresent(Runnable::run);
    boolean fails =
        broken.contains(task.path())
            || (world.flaky() && task.attempt() == 1 && content.contains("2"));
    for (Map.Entry<String, String> file : seen.make(content, world.hasShapedOutputs()).entrySet()) {
      String text = fails ? "half" : file.getValue();
      if (!world.hasOut()) {
        write("database/" + task.path(), text);
      } else {
        Path path = task.out().resolveSibling(task.out().getFileName() + file.getKey());
        Files.createDirectories(path.getParent());
        Files.writeString(path, text);
      }
    }
    if (fails) {
      throw new IOException("this input is broken");
    }
  }

  private static List<Path> walk(Path top) throws IOException {
    try (Stream<Path> tree = Files.exists(top) ? Files.walk(top) : Stream.empty()) {
      return tree.toList();
    }
  }
}
