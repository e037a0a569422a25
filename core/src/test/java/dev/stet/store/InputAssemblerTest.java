package dev.stet.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The same files make the same inputs, whether a folder or a listing holds them. */
@ParameterizedClass
@EnumSource
class InputAssemblerTest {
  enum Place {
    FOLDER,
    LISTING
  }

  @Parameter Place place;
  @TempDir Path folder;

  private final Map<String, UnaryOperator<String>> named = new LinkedHashMap<>();
  private final List<String> warnings = new ArrayList<>();

  @Test
  void aShapefileNeedsItsTableButNotItsIndex() throws Exception {
    write("a.shp", "a.dbf", "b.shp", "b.shx", "c.SHP");

    assertThat(inputs("*.shp", "*.SHP"))
        .extracting(Input::problem)
        .containsExactly(
            null,
            "the shapefile lacks b.dbf. Put that file beside it.",
            "the shapefile lacks c.dbf. Put that file beside it.");
  }

  @Test
  void sidecarsMatchInAnyCaseAndAFolderOrAnEmptyLogIsNone() throws Exception {
    write("d/a.tif", "d/A.Tfw", "d/a.rpb", "d/a.prj/", "d/a.wld/x", "d/b.tif", "d/b.tif-wal");
    Files.createFile(folder.resolve("d/a.tif-wal"));

    assertThat(members("*.tif"))
        .containsExactly("d/a.tif: a.tif A.Tfw (a.rpb)", "d/b.tif: b.tif b.tif-wal");
  }

  @Test
  void theCompanionOfAFolderMatchesInAnyCase() throws Exception {
    write("a.gdb/table", "A.Txt");
    named.put("{stem}.txt", path -> Names.stem(path) + ".txt");

    assertThat(members("*.gdb/")).containsExactly("a.gdb: table ../A.Txt");
    assertThat(warnings).isEmpty();
  }

  @Test
  void bothSpellingsOfACompanionInAnotherFolderCount() throws Exception {
    write("d/a.raw", "notes/a.txt");
    Files.writeString(folder.resolve("notes/a.TXT"), "another note");
    named.put("notes/{stem}.txt", path -> "../notes/" + Names.stem(path) + ".txt");

    assertThat(members("*.raw")).containsExactly("d/a.raw: a.raw ../notes/a.TXT ../notes/a.txt");
  }

  @Test
  void twoSpellingsOfOneFileCountOnce() throws Exception {
    write("a.raw", "notes/a.txt");
    Files.createLink(folder.resolve("notes/a.TXT"), folder.resolve("notes/a.txt"));
    named.put("notes/{stem}.txt", path -> "notes/" + Names.stem(path) + ".txt");

    assertThat(members("*.raw")).containsExactly("a.raw: a.raw notes/a.txt");
  }

  @Test
  void aFolderHasItsEmptyFoldersAndLocksButNotThoseOfAGeodatabase() throws Exception {
    write("a.gdb/table", "a.gdb/table.sr.lock", "b.env/pixi.lock", "b.env/src/x", "b.env/tmp/");

    assertThat(members("*.gdb/", "*.env/"))
        .containsExactly("a.gdb: table", "b.env: (pixi.lock) src/x (tmp)");
  }

  @Test
  void anEmptyFolderIsAnEmptyInputAndNeverAFile() throws Exception {
    write("a.gdb/");

    assertThat(inputs("*.gdb/"))
        .singleElement()
        .matches(input -> input instanceof Input.WholeFolder && input.isEmpty());
    assertThat(inputs("*")).isEmpty();
  }

  @Test
  void aCompanionThatNoInputHasIsNamedInAWarning() throws Exception {
    write("a.raw", "b.raw", "b.xmp");
    named.put("{stem}.xmp", path -> Names.stem(path) + ".xmp");
    named.put("{stem}.xpm", path -> Names.stem(path) + ".xpm");

    inputs("*.none");
    assertThat(warnings).isEmpty();

    inputs("*.raw");
    assertThat(warnings).singleElement().asString().startsWith("companions: {stem}.xpm matches no");
  }

  /** Makes these files, and the empty folders whose names end in a slash. */
  private void write(String... names) throws IOException {
    for (String name : names) {
      Files.createDirectories(folder.resolve(Names.folder(name)));
      if (!name.endsWith("/")) {
        Files.writeString(folder.resolve(name), name);
      }
    }
  }

  /** Each input with its members. Those outside the digest are in brackets. */
  private List<String> members(String... include) throws Exception {
    List<String> lines = new ArrayList<>();
    for (Input input : inputs(include)) {
      Stream<String> names =
          input.allMembers().stream()
              .map(member -> member.inDigest() ? member.name() : "(" + member.name() + ")");
      lines.add(input.path() + ": " + String.join(" ", names.toList()));
    }
    return lines;
  }

  /** Walks the source, and checks that a second look finds each input as the walk did. */
  private List<Input> inputs(String... include) throws Exception {
    Selection selection = new Selection(List.of(include), List.of(), List.of());
    List<Input> inputs = new ArrayList<>();
    try (Readers readers = new Readers(Volume.LOCAL, 1);
        Fetcher fetcher = new Fetcher(() -> folder, InstantSource.system(), _ -> {})) {
      Source source = source(fetcher);
      Walk walk =
          source.walk(new Walk.Rules(selection, List.of(), Set.of()), readers, warnings::add);
      for (Found found = walk.next(); found != null; found = walk.next()) {
        Input input = (Input) found;
        assertThat(source.lookAgain(input)).isEqualTo(input);
        inputs.add(input);
      }
    }
    return inputs;
  }

  private Source source(Fetcher fetcher) throws IOException {
    Companions companions = new Companions(named);
    InstantSource clock = InstantSource.system();
    return switch (place) {
      case FOLDER -> new FolderSource(folder, Volume.LOCAL, companions, clock, _ -> {});
      case LISTING ->
          new ListedSource(
              this::listing, Map.of("", StoredFiles.inFolder(folder)), companions, clock, fetcher);
    };
  }

  /** The files and empty folders, as the record of an earlier step lists them. */
  private Listing listing() throws IOException {
    Listing listing = new Listing();
    Fingerprinter fingerprinter = new Fingerprinter(Volume.LOCAL, _ -> {});
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.toList()) {
        if (!Files.isDirectory(path) || Trees.list(path).isEmpty()) {
          String name = Names.under(folder, path);
          listing.add(ListedFile.of(Output.read(name, path, Stat.of(path), fingerprinter)));
        }
      }
    }
    return listing.sort();
  }
}
