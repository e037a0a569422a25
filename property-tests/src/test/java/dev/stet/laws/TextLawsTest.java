package dev.stet.laws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.Stet;
import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import dev.stet.job.Option;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Names, globs and templates survive arbitrary text. */
class TextLawsTest extends Cases {
  /** The last three stand for bytes that are not UTF-8, as reports spell them. */
  private static final List<String> LETTERS =
      "aB0-. \n\t'\"`$\\*?[]{},;&|<>()#~%!=é東😀\uFFFD\uE000\uDCFF\uDCE9\uDCC0"
          .codePoints()
          .mapToObj(Character::toString)
          .toList();

  private static final World PLAIN = new World(World.Kind.MIRROR, Check.STAT, Stamps.EXACT, 1);

  @Property(tries = 30)
  void anyNameIsStoredAndFoundAgain(@ForAll("trees") Set<String> names, @ForAll boolean compacted) {
    Project project = withInputs(names);
    assertThat(project.apply().ok().paths(Result.PROCESSED)).isEqualTo(names);
    while (compacted && !project.stored().containsKey("manifest.snapshot")) {
      project.apply(Option.FORCE).ok();
    }

    assertThat(project.apply().ok().items).isEmpty();
    List<Lineage> lineage = new ArrayList<>();
    project.run(_ -> {}, stet -> stet.lineage(lineage::add)).ended();
    assertThat(lineage)
        .allMatch(each -> each.outputs().equals(List.of(each.path())))
        .extracting(Lineage::path)
        .containsExactlyInAnyOrderElementsOf(names);
    project.disk.byHand(() -> Files.delete(exactly(project.at("data"), Collections.min(names))));
    assertThat(project.apply().ok().items)
        .extracting(Item::path)
        .containsExactly(Collections.min(names));
    assertThat(exactly(project.at("out"), Collections.min(names))).doesNotExist();
  }

  @Property(tries = 200)
  void aNameWithItsSpecialCharactersEscapedSelectsThatFileAlone(
      @ForAll("trees") Set<String> names) {
    String wanted = Collections.min(names);
    String glob = "/" + wanted.replaceAll("[\\\\*?\\[\\]{},]", "\\\\$0");

    assertThat(selected(withInputs(names), job -> job.only(glob))).containsExactly(wanted);
  }

  @Property(tries = 300)
  void globsSelectWhatTheJdksDo(@ForAll("simpleGlobs") String glob, @ForAll boolean excludes) {
    Set<String> names = Set.of("a", "ba", "c", "aab", "b/a", "b/ab", "b/b/a", "ab/bb", "ab/a/b");
    PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob);
    Predicate<Path> matches =
        path -> matcher.matches(glob.contains("/") ? path : path.getFileName());
    // A glob that excludes a folder takes all in it along.
    Predicate<Path> isSelected =
        excludes
            ? path -> Stream.iterate(path, Objects::nonNull, Path::getParent).noneMatch(matches)
            : matches;

    assertThat(
            selected(
                withInputs(names), excludes ? job -> job.exclude(glob) : job -> job.include(glob)))
        .containsExactlyInAnyOrderElementsOf(
            names.stream().filter(name -> isSelected.test(Path.of(name))).toList());
  }

  @Property(tries = 400)
  void anyTextIsAGlobOrIsRefusedByName(
      @ForAll("texts") String glob, @ForAll @IntRange(max = 2) int key) {
    Project project = withInputs(Set.of("a", "B/a"));
    List<Consumer<JobBuilder>> uses =
        List.of(
            job -> job.include(glob).exclude(glob),
            job -> job.only(glob).exclude("*"),
            job -> job.depends(glob).exclude("*"));

    Heard run = project.run(uses.get(key), Stet::apply);

    assertThat(run.items).isEmpty();
    assertThat(run.stop == null || run.stop.setting().isPresent())
        .as("%s names a setting", run.stop)
        .isTrue();
  }

  @Property(tries = 400)
  void anyTextAsOutNameKeepsOutputsInOutOrIsRefusedBeforeAnyWork(@ForAll("texts") String outName) {
    Project project = withInputs(Set.of("B/a.txt"));
    Map<String, String> inputs = project.files("data");

    Heard run = project.run(job -> job.outName(outName), Stet::apply);

    if (run.stop == null) {
      assertThat(run.ok().paths(Result.PROCESSED)).hasSize(1);
      assertThat(project.outputs()).hasSize(1);
      assertThat(project.run(job -> job.outName(outName), Stet::apply).ok().items).isEmpty();
    } else {
      assertThat(run.stop.setting()).contains("out-name");
      assertThat(run.items).isEmpty();
    }
    assertThat(project.files("data")).isEqualTo(inputs);
    assertThat(project.files("/").keySet())
        .filteredOn(name -> !name.startsWith("job/.stet/cache.d/"))
        .allMatch(name -> name.matches("(?s)job/(out/.+|data/.+|lookup.csv)"));
  }

  @Property(tries = 25)
  void namesAndParamsReachARealCommandByteForByteHoweverTheyAreQuoted(
      @ForAll("trees") Set<String> names,
      @ForAll("texts") String param,
      @ForAll @IntRange(max = 3) int form)
      throws IOException {
    Path home = Files.createTempDirectory("stet-laws");
    try {
      for (String name : names) {
        create(exactly(home.resolve("data"), name));
      }
      JobBuilder job =
          Job.from(Path.of("data"))
              .directory(home)
              .out(Path.of("out"))
              .param("p", param)
              .stdout(true)
              .jobs(1);
      String quote = List.of("", "", "'", "\"").get(form);
      if (form == 0) {
        job.command("printf", "%s+%s", "{path}", "{p}");
      } else {
        job.shell("test -f {in} && printf %s+%s '{path}' '{p}'".replace("'", quote));
      }

      assertThat(Stet.of(job.build()).apply().processed()).isEqualTo(names.size());

      for (String name : names) {
        assertThat(exactly(home.resolve("out"), name)).hasBinaryContent(bytes(name + "+" + param));
      }
    } finally {
      try (Stream<Path> tree = Files.walk(home)) {
        for (Path each : tree.toList().reversed()) {
          Files.delete(each);
        }
      }
    }
  }

  /** Relative paths that are not hidden, none of which is a folder of another. */
  @Provide
  Arbitrary<Set<String>> trees() {
    return joined(LETTERS, 1, 3)
        .filter(name -> !name.startsWith("."))
        .list()
        .ofMinSize(1)
        .ofMaxSize(2)
        .map(parts -> String.join("/", parts))
        .set()
        .ofMinSize(4)
        .ofMaxSize(8)
        .filter(
            names ->
                names.stream()
                    .noneMatch(
                        one -> names.stream().anyMatch(other -> other.startsWith(one + "/"))));
  }

  @Provide
  Arbitrary<String> texts() {
    List<String> words =
        List.of(
            "/", "/", "..", "../", "**", "{path}", "{dir}", "{stem}", "{ext}", "{in}", "{{", "}}",
            ".stet", "[a-", "[!", "{a,");
    return Arbitraries.oneOf(Arbitraries.of(LETTERS), Arbitraries.of(words))
        .list()
        .ofMaxSize(6)
        .map(pieces -> String.join("", pieces));
  }

  @Provide
  Arbitrary<String> simpleGlobs() {
    return joined(List.of("a", "b", "*", "?", "[ab]", "[!a]", "[a-b]", "{a,b}", "{ab,c}"), 1, 3)
        .filter(part -> !part.contains("**"))
        .list()
        .ofMinSize(1)
        .ofMaxSize(3)
        .map(parts -> String.join("/", parts));
  }

  private static Arbitrary<String> joined(List<String> pieces, int fewest, int most) {
    return Arbitraries.of(pieces)
        .list()
        .ofMinSize(fewest)
        .ofMaxSize(most)
        .map(some -> String.join("", some));
  }

  private static Project withInputs(Set<String> names) {
    Project project = new Project(PLAIN);
    project.globs = Globs.NONE;
    project.settings = job -> job.action("1", task -> Files.copy(task.in(), task.out()));
    names.forEach(name -> project.disk.byHand(() -> create(exactly(project.at("data"), name))));
    return project;
  }

  private static List<String> selected(Project project, Consumer<JobBuilder> globs) {
    return project.plan(globs).items().stream().map(Item::path).toList();
  }

  private static void create(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, "p1");
  }

  /** Only a URI can spell a name that is not UTF-8. */
  private static Path exactly(Path folder, String name) {
    StringBuilder uri = new StringBuilder(folder.toUri().toString().replaceFirst("/?$", "/"));
    for (byte each : bytes(name)) {
      uri.append(each == '/' ? "/" : "%" + HexFormat.of().toHexDigits(each));
    }
    return folder.getFileSystem().provider().getPath(URI.create(uri.toString()));
  }

  private static byte[] bytes(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    text.codePoints()
        .forEach(
            point ->
                bytes.writeBytes(
                    Character.getType(point) == Character.SURROGATE
                        ? new byte[] {(byte) point}
                        : Character.toString(point).getBytes(UTF_8)));
    return bytes.toByteArray();
  }
}
