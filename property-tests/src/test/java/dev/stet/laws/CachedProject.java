package dev.stet.laws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.Pipeline;
import dev.stet.Stet;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.recipe.Environment;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A project on the real disk, whose commands are real and traced, since no others are cached. Its
 * full rebuild is a loop in sh, in which stet has no part.
 */
final class CachedProject {
  enum Kind {
    PLAIN,
    BATCHED,
    /** Has reuse, and a script that leaves the input's name out of the output. */
    REUSING,
    /** A second step makes one sum of each folder. */
    PIPELINE,
    BATCHED_PIPELINE,
    /** A pipeline whose first step is temporary. */
    TEMPORARY
  }

  /** What stays the same throughout one case. Without {@code shares} the cache is private. */
  record Setup(Kind kind, boolean shares, OnDelete onDelete, Check check, int jobs) {}

  /**
   * All that decides an output. Each fact has few values, so that histories often come back to an
   * earlier one. The empty value stands for a file or a variable that is absent.
   */
  enum Fact {
    INPUT("data/n/a.txt", "plain", "other", "folder", "script"),
    NEIGHBOUR("data/n/b.txt", "link", "plain", "", "sidecar", FAILS),
    NAMESAKE("data/s/a.txt", "plain", "", "folder", "sidecar", NAMES_ITS_PROJECT),
    PARAM("", "1", "2", "3"),
    VARIABLE("", "", "sweet", "sour"),
    /** The script itself, which is in the recipe. */
    SCRIPT("work.sh", "v1", "v2"),
    /** Names the table that is read, so that results differ in which files they depend on. */
    CHOICE("choice", "one", "two"),
    FIRST_TABLE("tables/one", "k", "l"),
    SECOND_TABLE("tables/two", "k", "m"),
    OPTIONAL_FILE("extra", "", "x", "y"),
    /** A file that only one item looks for. */
    OWN_FILE("notes/n/a.txt", "", "note"),
    /** A file that is listed and never opened. */
    LISTED_NAME("parts/second", "", "there"),
    /** Where a symbolic link leads. Both files have one content. */
    LINK("current", "left", "right"),
    /** A file that only the second step reads. */
    HEADING("heading", "h1", "h2");

    final String file;
    final List<String> values;

    Fact(String file, String... values) {
      this.file = file;
      this.values = List.of(values);
    }

    boolean isInput() {
      return file.startsWith("data/");
    }
  }

  static final String FAILS = "fails";
  static final String NAMES_ITS_PROJECT = "home";
  private static final String VARIABLE = "LAW_FLAVOUR";

  /** An input's content picks the shape of its output. */
  private static final String WORK =
      """
      level=$1 naming=$2 outdir=$3
      shift 3
      read -r choice < choice
      read -r table < "tables/$choice"
      extra=none
      if [ -e extra ]; then read -r extra < extra; fi
      side=right
      if [ current -ef left ]; then side=left; fi
      for in; do
        read -r content < "$in"
        name=${in##*/} path= note=
        if [ "$naming" = named ]; then
          path=${in##*/data/}
          if [ -e "notes/$path" ]; then read -r note < "notes/$path"; fi
        fi
        out=$outdir/$name main=$outdir/$name
        case $content in
          folder) mkdir -p "$out/deep" "$out/empty"; chmod 750 "$out/deep"
                  ln -s deep/rows "$out/latest"; echo same > "$out/head"; main=$out/deep/rows;;
          link) main=$out.real; ln -s "$name.real" "$out";;
          sidecar) echo "beside $level $table" > "$out.aux"; chmod 600 "$out.aux";;
          home) note=$note$PWD/;;
        esac
        echo "$version $path $content $level $table $extra $note $side ${LAW_FLAVOUR-}" parts/* > "$main"
        case $content in
          script) chmod 755 "$out";;
          fails) exit 1;;
        esac
      done
      """;

  private static final String SUM =
      """
      cat heading
      for member; do
        echo "${member##*/}"
        if [ -d "$member" ]; then cat "$member/deep/rows"; else cat "$member"; fi
      done
      """;

  private static final String REBUILD =
      """
      set -e
      for in in data/*/*; do
        dir=${in%/*}
        mkdir -p "$1/made/${dir#data/}"
        sh work.sh "$2" "$3" "$1/made/${dir#data/}" "$PWD/$in"
      done
      for dir in "$1"/made/*; do
        mkdir -p "$1/sums"
        sh sum.sh "$dir"/*.txt > "$1/sums/${dir##*/}.sum"
      done
      """;

  final Setup setup;
  final Path home;
  private final Path shared;
  final Map<Fact, String> facts = new EnumMap<>(Fact.class);
  Consumer<JobBuilder> settings = _ -> {};

  /**
   * Makes the project below {@code owner}. All projects have one last name, since a script that
   * names PWD is not served in a folder with another.
   */
  CachedProject(Setup setup, Path owner, Map<Fact, String> start) throws IOException {
    this.setup = setup;
    home = owner.resolve("project");
    shared = owner.resolveSibling("shared");
    write("sum.sh", SUM);
    for (String file : List.of("parts/first", "left", "right")) {
      write(file, "");
    }
    setAll(start);
  }

  void setAll(Map<Fact, String> values) throws IOException {
    for (Map.Entry<Fact, String> each : values.entrySet()) {
      set(each.getKey(), each.getValue());
    }
  }

  void set(Fact fact, String value) throws IOException {
    if (value.equals(facts.put(fact, value)) || fact.file.isEmpty()) {
      return;
    }
    Path file = home.resolve(fact.file);
    if (fact == Fact.LINK) {
      Files.deleteIfExists(file);
      Files.createSymbolicLink(file, Path.of(value));
    } else if (value.isEmpty()) {
      Files.deleteIfExists(file);
    } else {
      write(fact.file, fact == Fact.SCRIPT ? "version=" + value + "\n" + WORK : value + "\n");
    }
  }

  /** The folders that hold this project's caches. */
  List<Path> caches() {
    return List.of(home.resolve(".stet/cache.d"), shared);
  }

  /** Gives the operation this project's job, and its variable for as long as it takes. */
  void operate(Consumer<Stet> operation) {
    Map<String, String> inherited = inheritedVariables();
    addVariable(inherited);
    try {
      operation.accept(stet());
    } finally {
      inherited.remove(VARIABLE);
    }
  }

  Heard apply(Heard heard, Option... more) {
    Option[] options =
        Stream.concat(Stream.of(Option.ALLOW_DELETES), Stream.of(more)).toArray(Option[]::new);
    operate(stet -> stet.listening(heard).apply(options));
    return heard;
  }

  /** Asserts that one run leaves what a full rebuild would, and returns what it did. */
  Heard assertRebuilds(Heard heard, Option... options) throws Exception {
    apply(heard, options).ok();
    Map<String, String> rebuilt = rebuilt();
    Map<String, String> outputs = outputs();
    if (setup.onDelete == OnDelete.KEEP) {
      outputs
          .keySet()
          .removeIf(name -> !rebuilt.containsKey(name.replaceFirst("\\.txt.+", ".txt")));
    }
    assertThat(outputs).as("the outputs, beside a full rebuild's, for " + facts).isEqualTo(rebuilt);
    return heard;
  }

  void assertIdle() {
    Heard next = apply(new Heard()).ok();
    assertThat(next.items).as("the work of the run after a clean one").isEmpty();
    assertThat(next.summary.trials().inDoubt()).as("the doubts after a clean run").isZero();
  }

  /** Each lasting output below "build", with its mode and its content or target. */
  SortedMap<String, String> outputs() throws IOException {
    return describe(home.resolve("build"));
  }

  static List<Path> walk(Path top) throws IOException {
    try (Stream<Path> tree = Files.exists(top) ? Files.walk(top) : Stream.empty()) {
      return tree.sorted().toList();
    }
  }

  static void delete(Path top) throws IOException {
    for (Path each : walk(top).reversed()) {
      Files.delete(each);
    }
  }

  private Map<String, String> rebuilt() throws Exception {
    Path folder = home.resolveSibling("rebuilt");
    ProcessBuilder loop =
        new ProcessBuilder("sh", "-c", REBUILD, "sh", folder + "", facts.get(Fact.PARAM), naming())
            .directory(home.toFile())
            .redirectErrorStream(true);
    addVariable(loop.environment());
    Process process = loop.start();
    String printed = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
    assertThat(process.waitFor()).as(printed).isZero();
    Map<String, String> files = describe(folder);
    delete(folder);
    return files;
  }

  private SortedMap<String, String> describe(Path top) throws IOException {
    SortedMap<String, String> files = new TreeMap<>();
    for (Path each : walk(top)) {
      String name = top.relativize(each).toString();
      boolean lasts = name.startsWith("made/") ? setup.kind != Kind.TEMPORARY : isPipeline();
      if (lasts && !name.contains(".stet") && (name.contains(".txt") || name.contains(".sum"))) {
        files.put(name, describeFile(each));
      }
    }
    return files;
  }

  /** The count of names is there because no output may be a hard link into a cache. */
  private static String describeFile(Path file) throws IOException {
    if (Files.isSymbolicLink(file)) {
      return "-> " + Files.readSymbolicLink(file);
    }
    String mode = Integer.toOctalString((int) Files.getAttribute(file, "unix:mode"));
    if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
      return mode;
    }
    return "%s, %s name: %s"
        .formatted(
            mode, Files.getAttribute(file, "unix:nlink"), Files.readString(file, ISO_8859_1));
  }

  private Stet stet() {
    JobBuilder first =
        configure(Job.from(Path.of("data")), "made")
            .command("sh", "work.sh", "{level}", naming(), "{outdir}", "{in}")
            .param("level", facts.get(Fact.PARAM))
            .reuse(setup.kind == Kind.REUSING)
            .temporary(setup.kind == Kind.TEMPORARY);
    if (setup.kind == Kind.BATCHED || setup.kind == Kind.BATCHED_PIPELINE) {
      first.batch(3);
    }
    if (!isPipeline()) {
      return Stet.of(first.build());
    }
    JobBuilder second =
        configure(Job.fromSteps("made"), "sums")
            .include("*.txt")
            .group("{dir}.sum")
            .command("sh", "sum.sh", "{in}")
            .stdout(true);
    return Stet.of(
        Pipeline.builder()
            .jobs(setup.jobs)
            .step("made", first.build())
            .step("sums", second.build())
            .build());
  }

  private JobBuilder configure(JobBuilder job, String step) {
    job.directory(home)
        .out(Path.of("build", step))
        .onDelete(setup.onDelete)
        .check(setup.check)
        .jobs(setup.jobs)
        .guard(1);
    if (setup.shares) {
      job.cache(shared);
    }
    settings.accept(job);
    return job;
  }

  private boolean isPipeline() {
    return List.of(Kind.PIPELINE, Kind.BATCHED_PIPELINE, Kind.TEMPORARY).contains(setup.kind);
  }

  private String naming() {
    return setup.kind == Kind.REUSING ? "nameless" : "named";
  }

  private void addVariable(Map<String, String> variables) {
    if (!facts.get(Fact.VARIABLE).isEmpty()) {
      variables.put(VARIABLE, facts.get(Fact.VARIABLE));
    }
  }

  /** A JVM cannot change its own variables, so the laws change the copy that stet has of them. */
  @SuppressWarnings("unchecked")
  private static Map<String, String> inheritedVariables() {
    try {
      Field field = Environment.class.getDeclaredField("INHERITED");
      field.setAccessible(true);
      return (Map<String, String>) field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Environment no longer has the field INHERITED", e);
    }
  }

  private void write(String path, String text) throws IOException {
    Files.createDirectories(home.resolve(path).getParent());
    Files.writeString(home.resolve(path), text);
  }
}
