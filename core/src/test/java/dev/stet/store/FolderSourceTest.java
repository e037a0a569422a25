package dev.stet.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderSourceTest {
  /** By this clock the folder has long been unchanged, so no new sidecars are searched for. */
  private static final InstantSource LATER =
      InstantSource.offset(InstantSource.system(), Duration.ofHours(1));

  @TempDir Path folder;

  @Test
  void aSecondLookFindsThatAnEmptyLogHasGrown() throws IOException {
    Files.writeString(folder.resolve("a.gpkg"), "main");
    Path log = Files.createFile(folder.resolve("a.gpkg-wal"));
    FolderSource source = source(Companions.BUILT_IN);
    Input before = source.look("a.gpkg");
    assertThat(source.lookAgain(before).members()).isEmpty();

    Files.writeString(log, "a page");

    assertThat(source.lookAgain(before).members())
        .extracting(Input.Member::name)
        .containsExactly("a.gpkg", "a.gpkg-wal");
  }

  @Test
  void aSecondLookFindsANamedCompanionThatCameInAnotherFolder() throws IOException {
    Files.writeString(folder.resolve("a.gpkg"), "main");
    Path notes = Files.createDirectory(folder.resolve("notes"));
    FolderSource source = source(new Companions(Map.of("notes/{name}", path -> "notes/" + path)));
    Input before = source.look("a.gpkg");

    Files.writeString(notes.resolve("a.gpkg"), "a note");

    assertThat(source.lookAgain(before).members())
        .extracting(Input.Member::name)
        .containsExactly("a.gpkg", "notes/a.gpkg");
  }

  private FolderSource source(Companions companions) throws IOException {
    return new FolderSource(folder, Volume.LOCAL, companions, LATER, _ -> {});
  }
}
