package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.InMemory;
import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.Pipeline;
import dev.stet.Stet;
import dev.stet.disk.MemoryBucket;
import dev.stet.job.Action;
import dev.stet.job.OnDelete;
import dev.stet.job.OnFailure;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A random pipeline in a {@link Project}, beside a model that rebuilds all of it. */
final class ModelPipeline {
  /** What is in a bucket. Its objects are the project's own files. */
  enum Place {
    NOTHING,
    INPUTS_AND_EVERY_OTHER_OUT,
    INPUTS_AND_OUTPUTS,
    STATE,
    EVERYTHING
  }

  /**
   * The keys for heavy work. Each has one bit for each step.
   *
   * @param temporary holds only for a step that a later one names
   * @param batched holds only for a step without groups
   * @param flaky the steps whose items fail on their first try, and have a retry
   */
  record Heavy(int temporary, int batched, int flaky) {
    static final Heavy NONE = new Heavy(0, 0, 0);
  }

  /** What a temporary file gains each time that it is made again. Later steps pass over it. */
  private static final String NOISE = "#";

  final Heavy heavy;
  private final Map<String, Integer> timesMade = new ConcurrentHashMap<>();
  final Project project;
  final Place inBucket;
  final List<ModelStep> steps;
  final Map<String, String> versions = new HashMap<>();

  /** The steps that fail on any text with a 2 in it. */
  final Set<String> broken = new HashSet<>();

  OnFailure onFailure = OnFailure.BLOCK;
  OnDelete onDelete = OnDelete.DELETE;

  /** Picks the items that take their time. Without it none does. */
  Random lingering;

  /** Whether an item has started while one of the step before it was running. */
  volatile boolean interleaved;

  ModelPipeline(Project project, List<ModelStep> steps, Place inBucket, Heavy heavy) {
    this.heavy = heavy;
    this.inBucket = inBucket;
    this.project = project;
    this.steps = steps;
    steps.forEach(step -> versions.put(step.name(), "v"));
  }

  ModelPipeline copy() {
    ModelPipeline copy = new ModelPipeline(new Project(project), steps, inBucket, heavy);
    copy.timesMade.putAll(timesMade);
    copy.versions.putAll(versions);
    copy.broken.addAll(broken);
    copy.onDelete = onDelete;
    return copy;
  }

  /**
   * Runs the pipeline up to these steps. {@link Heard#ran} has the main outputs that it set out to
   * make.
   */
  Heard attempt(String... last) {
    return attempt(stet -> stet.apply(Option.ALLOW_DELETES), last);
  }

  Heard attempt(Consumer<Stet> operation, String... last) {
    Heard heard = new Heard();
    Pipeline.Builder pipeline = Pipeline.builder().jobs(project.world.jobs());
    pipeline.scratch(project.disk.path("/scratch"));
    if (inBucket == Place.STATE || inBucket == Place.EVERYTHING) {
      pipeline.state(project.disk.path("s3://job/state"));
      // The lock of a run that died has expired by now.
      project.disk.pass(Duration.ofMinutes(1));
    }
    steps.reversed().forEach(step -> pipeline.step(step.name(), job(step, heard)));
    try {
      operation.accept(
          InMemory.connect(
                  Stet.of(pipeline.build().upTo(last)),
                  new MemoryBucket(project.disk, project.home))
              .listening(heard));
    } catch (StetException e) {
      heard.stop = e;
    }
    return heard;
  }

  Heard run(String... last) {
    Heard heard = attempt(last);
    project.disk.recover(project.random);
    return heard;
  }

  /** The outputs that are to stay, each under its step's name. */
  Map<String, String> outputs() {
    Map<String, String> files = project.files("build");
    files.keySet().removeIf(name -> name.contains("/.stet") || isTemporary(name));
    return files;
  }

  Map<String, String> rebuilt() {
    Map<String, String> files = rebuild(new HashMap<>());
    files.keySet().removeIf(this::isTemporary);
    return files;
  }

  /** Whether the step that an output's name starts with is temporary. */
  boolean isTemporary(String output) {
    String name = output.split("/", 2)[0];
    // An action reads the file behind an object, and stet cannot know that the two are one.
    boolean isReadAsFile =
        inBucket != Place.NOTHING
            && inBucket != Place.STATE
            && steps.stream().anyMatch(later -> later.needs().equals(name));
    return has(heavy.temporary, name)
        && !isReadAsFile
        && steps.stream()
            .anyMatch(
                later ->
                    later.from().contains(name)
                        || (later.needs().equals(name) && declaresNeeds(later)));
  }

  private static boolean has(int bits, String step) {
    return (bits >> Integer.parseInt(step.substring(1)) & 1) == 1;
  }

  /** Reading a bucket by name is a use of the network, from which nothing can be learned. */
  private boolean declaresNeeds(ModelStep step) {
    return !step.needs().isEmpty()
        && (step.declaresNeeds() || (inBucket != Place.NOTHING && inBucket != Place.STATE));
  }

  /** All that decides each item's result, by its main output. */
  Map<String, String> causes() {
    Map<String, String> causes = new HashMap<>();
    rebuild(causes);
    return causes;
  }

  void assertConverges() {
    broken.clear();
    assertThat(run().ok().summary.blocked()).isZero();
    Map<String, String> outputs = outputs();
    if (onDelete == OnDelete.KEEP) {
      outputs.keySet().retainAll(rebuilt().keySet());
    }
    assertThat(outputs).as("the outputs, beside a full rebuild's").isEqualTo(rebuilt());
    assertThat(project.files("build").keySet())
        .as("the temporary outputs that are left")
        .noneMatch(name -> isTemporary(name) && !name.contains("/.stet"));
    assertThat(run().ok().items).as("the work of the run after a clean one").isEmpty();
  }

  private Map<String, String> rebuild(Map<String, String> causes) {
    SortedMap<String, String> built = new TreeMap<>();
    for (ModelStep step : steps) {
      Map<String, String> inputs = step.from().isEmpty() ? project.files("data") : new TreeMap<>();
      for (String earlier : step.from()) {
        built
            .subMap(earlier + "/", earlier + "0")
            .forEach(
                (path, text) ->
                    inputs.put(
                        step.from().size() == 1 ? path.substring(earlier.length() + 1) : path,
                        text));
      }
      String rest =
          versions.get(step.name()) + built.getOrDefault(step.needs() + "/" + ModelStep.TOTAL, "");
      step.items(inputs)
          .forEach(
              (main, members) -> {
                causes.put(step.name() + "/" + main, members + rest);
                step.make(members.values(), rest)
                    .forEach((suffix, text) -> built.put(step.name() + "/" + main + suffix, text));
              });
    }
    return built;
  }

  private Job job(ModelStep step, Heard heard) {
    JobBuilder job =
        step.from().isEmpty()
            ? Job.from(folder("data", true))
            : Job.fromSteps(step.from().toArray(String[]::new));
    step.shape(job);
    if (declaresNeeds(step)) {
      job.needs(step.needs());
    }
    return job.directory(project.home)
        .scratch(project.disk.path("/scratch"))
        .out(
            folder(
                "build/" + step.name(),
                inBucket != Place.INPUTS_AND_EVERY_OTHER_OUT || steps.indexOf(step) % 2 == 1))
        .clock(project.disk::now)
        .check(project.world.check())
        .onDelete(onDelete)
        .onFailure(onFailure)
        .temporary(isTemporary(step.name()))
        .retries(has(heavy.flaky, step.name()) ? 1 : 0)
        .retryDelay(Duration.ZERO)
        .guard(1)
        .readers(project.world.jobs())
        .batch(has(heavy.batched, step.name()) && !step.isGrouped() ? 3 : 1)
        .action(
            versions.get(step.name()),
            task -> {
              for (Action.Task item : task.batch()) {
                work(step, item, heard);
              }
            })
        .build();
  }

  private Path folder(String name, boolean mayBeInBucket) {
    return mayBeInBucket && inBucket != Place.NOTHING && inBucket != Place.STATE
        ? project.disk.path("s3://job/" + name)
        : project.at(name);
  }

  private void work(ModelStep step, Action.Task task, Heard heard)
      throws IOException, InterruptedException {
    heard.ran.add(
        step.name()
            + "/"
            + task.path()
            + (step.kind() == ModelStep.Kind.EACH ? "-" + task.params().get("k") : ""));
    List<String> members = new ArrayList<>();
    for (Path member : task.members()) {
      members.add(Files.readString(member).replace(NOISE, ""));
    }
    String rest = versions.get(step.name());
    if (!step.needs().isEmpty()) {
      Path total = project.at("build/" + step.needs() + "/" + ModelStep.TOTAL);
      rest += Files.exists(total) ? Files.readString(total).replace(NOISE, "") : "";
      task.reads(total);
    }
    if ((broken.contains(step.name()) && members.toString().contains("2"))
        || (has(heavy.flaky, step.name()) && task.attempt() == 1)) {
      Files.writeString(task.out(), "half");
      throw new IOException("this step is broken");
    }
    int before =
        timesMade.merge(
                List.of(step.name(), task.path(), task.params(), members, rest).toString(),
                1,
                Integer::sum)
            - 1;
    String noise = isTemporary(step.name()) ? NOISE.repeat(before) : "";
    for (Map.Entry<String, String> file : step.make(members, rest).entrySet()) {
      Path output = task.out().resolveSibling(task.out().getFileName() + file.getKey());
      Files.createDirectories(output.getParent());
      Files.writeString(output, file.getValue() + noise);
    }
    linger(step, heard);
  }

  /** Some items take their time, so that the items of later steps get their turns in between. */
  private void linger(ModelStep step, Heard heard) throws InterruptedException {
    int before = heard.ran.size();
    if (lingering != null && lingering.nextInt(3) == 0) {
      for (int millis = lingering.nextInt(60);
          millis > 0 && !hasOvertaken(step, heard, before);
          millis--) {
        Thread.sleep(1);
      }
    }
    interleaved |= hasOvertaken(step, heard, before);
  }

  /** Whether an item that takes its inputs from this step has started, after so many others. */
  private boolean hasOvertaken(ModelStep step, Heard heard, int before) {
    return steps.stream()
        .filter(later -> later.from().contains(step.name()))
        .anyMatch(
            later ->
                heard.ran.stream()
                    .skip(before)
                    .anyMatch(item -> item.startsWith(later.name() + "/")));
  }
}
