package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.Stet;
import dev.stet.disk.Disk;
import dev.stet.disk.Fault;
import dev.stet.job.Action;
import dev.stet.job.OnDelete;
import dev.stet.job.StetException;
import dev.stet.report.Failure;
import dev.stet.report.Result;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A job with {@code makes} on a {@link Disk}, and a model of what its folder may hold. Every run is
 * checked against the model.
 */
final class MakesProject {
  static final List<String> STEMS = List.of("a", "b", "c");

  /** An old file that waits to be put back. The group is its name in the job's folder. */
  private static final Pattern MOVED_ASIDE =
      Pattern.compile("\\.stet/(?:.*/)?aside[^/]*\\.d/[^/]+/old/(.+)");

  private static final Pattern SET_ASIDE = Pattern.compile("\\.stet/set-aside-[^/]+/(.+)");

  /** The version that stands for an item without outputs. */
  private static final int NONE = -1;

  private final Project project;
  private final MadeLayout layout;
  private final Random random;
  private final SortedMap<String, Integer> inputs = new TreeMap<>();

  /**
   * For each item, the versions that its files may have. There are several only after a fault
   * between a command's success and its report, since files are published one at a time.
   */
  private final Map<String, Set<Integer>> possible = new TreeMap<>();

  /** Each item and version for which a command has succeeded. The cache may serve these. */
  private final Set<String> succeeded = ConcurrentHashMap.newKeySet();

  private final SortedMap<String, String> usersFiles = new TreeMap<>();

  /** The user's files that arrived after a fault. stet may take them for a dead command's. */
  private final Set<String> lateFiles = new HashSet<>();

  private boolean isCutOff;
  private boolean killsInCommand;

  MakesProject(World world, MadeLayout layout, Random random) {
    project = new Project(world);
    project.delete("lookup.csv");
    this.layout = layout;
    this.random = random;
    STEMS.forEach(stem -> possible.put(stem, new TreeSet<>(Set.of(NONE))));
  }

  MakesProject(MakesProject original) {
    project = new Project(original.project);
    layout = original.layout;
    random = original.random;
    inputs.putAll(original.inputs);
    original.possible.forEach((stem, versions) -> possible.put(stem, new TreeSet<>(versions)));
    succeeded.addAll(original.succeeded);
    usersFiles.putAll(original.usersFiles);
    lateFiles.addAll(original.lateFiles);
    isCutOff = original.isCutOff;
  }

  void write(String stem, int version) {
    project.disk.pass(Duration.ofSeconds(3));
    project.write("data/" + stem + ".txt", String.valueOf(version));
    if (inputs.put(stem, version) == null && layout.has(MadeLayout.STANDING_FOLDER)) {
      project.disk.byHand(() -> Files.createDirectories(project.at("tables/" + stem)));
    }
  }

  /** The last input stays, because stet refuses a source that has become empty. */
  void remove(String stem) {
    if (inputs.size() > 1 && inputs.remove(stem) != null) {
      project.delete("data/" + stem + ".txt");
    }
  }

  /** Puts a file of the user's in each of an item's folders, and one that matches its glob. */
  void addUsersFiles(String stem, String name) {
    for (String path : layout.spareNames(stem, name)) {
      if (usersFiles.putIfAbsent(path, "the user's " + path) == null) {
        project.write(path, usersFiles.get(path));
        syncTheWayTo(project.at(path));
        if (isCutOff) {
          lateFiles.add(path);
        }
      }
    }
  }

  /**
   * A killed command may have left a folder without a sync, and a file in that would go with it.
   */
  private void syncTheWayTo(Path file) {
    project.disk.byHand(
        () -> {
          for (Path above = file.getParent();
              above.startsWith(project.home);
              above = above.getParent()) {
            try (FileChannel folder = FileChannel.open(above)) {
              folder.force(true);
            }
          }
        });
  }

  /** A run without a fault, in which the commands of these items fail half way. */
  Heard run(Set<String> failing) {
    Heard heard = attempt(failing).ended();
    project.disk.recover(random);
    isCutOff = false;
    note(heard);
    for (String stem : STEMS) {
      if (inputs.containsKey(stem) && !failing.contains(stem)) {
        assertThat(errorsOf(stem, heard)).as("the failures of " + stem).isEmpty();
        possible.put(stem, new TreeSet<>(Set.of(inputs.get(stem))));
      } else if (!inputs.containsKey(stem) && project.world.isMirror()) {
        possible.put(stem, new TreeSet<>(Set.of(NONE)));
      }
    }
    assertAllIsInPlace();
    return heard;
  }

  /** A run with a fault at one step. Returns whether the run had that many steps. */
  boolean runUntil(int step, Fault fault, Set<String> failing) {
    project.disk.failAt(step, fault);
    return afterFault(attempt(failing));
  }

  /** A run that is killed while its first command has written a part of its files. */
  void runUntilKilledInCommand() {
    killsInCommand = true;
    Heard cut = attempt(Set.of());
    killsInCommand = false;
    assertThat(afterFault(cut)).as("whether a command ran").isTrue();
  }

  /** Whether a run has left old files, or its list of them, for the next run to deal with. */
  boolean needsRecovery() {
    return project.files(".stet").keySet().stream().anyMatch(name -> name.contains("aside.d/"));
  }

  /** Asserts that one clean run leaves what a full rebuild would, and no work. */
  void assertConverges() {
    run(Set.of()).ok();
    assertThat(run(Set.of()).ok().items).as("the work of the run after a clean one").isEmpty();
  }

  private static List<String> errorsOf(String stem, Heard heard) {
    return heard.items.stream()
        .filter(item -> item.path().startsWith(stem))
        .flatMap(item -> item.failure().stream())
        .map(Failure::error)
        .toList();
  }

  private boolean afterFault(Heard cut) {
    boolean struck = project.disk.recover(random);
    isCutOff = true;
    if (cut.stop != null) {
      assertThat(cut.stop.kind())
          .as(cut.stop.getMessage())
          .isEqualTo(StetException.Kind.CANNOT_RUN);
    }
    note(cut);
    assertNothingIsLost();
    return struck;
  }

  private void note(Heard heard) {
    Set<String> reported = heard.paths(Result.PROCESSED);
    for (String stem : STEMS) {
      Integer version = inputs.get(stem);
      if (reported.contains(stem + ".txt")) {
        possible.get(stem).clear();
      }
      if (succeeded.contains(stem + version)) {
        possible.get(stem).add(version);
      } else if (version == null && project.world.isMirror()) {
        possible.get(stem).add(NONE);
      }
    }
  }

  /** The texts that each file may have. Null among them means that the file may be absent. */
  private Map<String, List<String>> allowed() {
    Map<String, List<String>> allowed = new TreeMap<>();
    possible.forEach(
        (stem, versions) -> {
          List<Map<String, String>> results = new ArrayList<>();
          versions.forEach(
              each -> results.add(each == NONE ? Map.of() : layout.outputs(stem, each)));
          for (Map<String, String> result : results) {
            for (String name : result.keySet()) {
              allowed.put(name, results.stream().map(each -> each.get(name)).toList());
            }
          }
        });
    usersFiles.forEach((name, text) -> allowed.put(name, List.of(text)));
    return allowed;
  }

  /** Holds straight after a fault, before any run has repaired anything. */
  private void assertNothingIsLost() {
    Map<String, String> onDisk = project.files("");
    Map<String, String> kept = inPlace(onDisk);
    kept.putAll(matching(MOVED_ASIDE, onDisk));
    addLateFiles(onDisk, kept);
    allowed()
        .forEach(
            (name, texts) -> {
              if (texts.stream().allMatch(text -> text != null)) {
                assertThat(kept.get(name))
                    .as("%s, in place or moved aside, among %s", name, onDisk.keySet())
                    .isIn(texts);
              }
            });
  }

  private void assertAllIsInPlace() {
    Map<String, String> onDisk = project.files("");
    Map<String, String> inPlace = inPlace(onDisk);
    addLateFiles(onDisk, inPlace);
    Map<String, List<String>> allowed = allowed();
    assertThat(allowed.keySet()).as("the names that may be in place").containsAll(inPlace.keySet());
    allowed.forEach((name, texts) -> assertThat(inPlace.get(name)).as(name).isIn(texts));
    assertThat(matching(MOVED_ASIDE, onDisk)).as("what is still moved aside").isEmpty();
  }

  private void addLateFiles(Map<String, String> onDisk, Map<String, String> kept) {
    Map<String, String> setAside = matching(SET_ASIDE, onDisk);
    setAside.keySet().retainAll(lateFiles);
    kept.putAll(setAside);
  }

  private static Map<String, String> inPlace(Map<String, String> onDisk) {
    Map<String, String> files = new TreeMap<>(onDisk);
    files.keySet().removeIf(name -> name.matches("(\\.stet|data|var)/.*"));
    return files;
  }

  private static Map<String, String> matching(Pattern place, Map<String, String> onDisk) {
    Map<String, String> files = new TreeMap<>();
    onDisk.forEach(
        (name, text) -> {
          Matcher matcher = place.matcher(name);
          if (matcher.matches()) {
            files.put(matcher.group(1), text);
          }
        });
    return files;
  }

  private Heard attempt(Set<String> failing) {
    World world = project.world;
    Heard heard = new Heard();
    JobBuilder job =
        Job.from(project.at("data"))
            .directory(project.home)
            .clock(project.disk::now)
            .makes(layout.makes())
            .action("1", task -> work(task, failing))
            .check(world.check())
            .checkOutputs(world.kind() != World.Kind.UNCHECKED)
            .onDelete(world.isMirror() ? OnDelete.DELETE : OnDelete.KEEP)
            .guard(1)
            .jobs(world.jobs())
            .readers(world.jobs());
    if (world.kind() == World.Kind.KEEPING_APART) {
      job.state(project.state());
    }
    try {
      Stet.of(job.build()).listening(heard).apply();
    } catch (StetException e) {
      heard.stop = e;
    }
    return heard;
  }

  /** Writes each file in two goes, and fails if a file is there before. */
  private void work(Action.Task task, Set<String> failing) throws IOException {
    String stem = task.path().replace(".txt", "");
    int version = Integer.parseInt(Files.readString(task.in()));
    prepareFolders(stem);
    Map<String, String> outputs = layout.outputs(stem, version);
    List<String> scratch = layout.spareNames(stem, "unfinished");
    for (String name : scratch) {
      Files.createFile(project.at(name));
    }
    for (Map.Entry<String, String> file : outputs.entrySet()) {
      Path path = project.at(file.getKey());
      Files.createDirectories(path.getParent());
      Files.writeString(Files.createFile(path), file.getValue().substring(0, 2));
    }
    if (killsInCommand) {
      project.disk.failAt(0, Fault.KILL);
    }
    if (failing.contains(stem)) {
      throw new IOException("this input is broken");
    }
    for (Map.Entry<String, String> file : outputs.entrySet()) {
      Files.writeString(project.at(file.getKey()), file.getValue());
    }
    for (String name : scratch) {
      Files.delete(project.at(name));
    }
    succeeded.add(stem + version);
  }

  private void prepareFolders(String stem) throws IOException {
    if (layout.has(MadeLayout.NEW_FOLDER)) {
      String folder = "plots/" + stem;
      if (usersFiles.keySet().stream().anyMatch(name -> name.startsWith(folder))) {
        // The user may have created the folder, and would then have changed the script.
        Files.createDirectories(project.at(folder));
      } else {
        Files.createDirectory(project.at(folder));
      }
    }
    if (layout.has(MadeLayout.STANDING_FOLDER) && !Files.exists(project.at("tables/" + stem))) {
      throw new IOException("the user's folder tables/" + stem + " is gone");
    }
  }
}
