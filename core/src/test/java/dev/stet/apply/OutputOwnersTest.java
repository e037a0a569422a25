package dev.stet.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Volume;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.OutputNames;
import dev.stet.settings.Settings;
import dev.stet.store.FolderDestination;
import dev.stet.store.JobFolders;
import dev.stet.store.MadeFiles;
import dev.stet.store.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputOwnersTest {
  @TempDir Path root;

  @Test
  void aNameThatWasGivenUpIsFreeThoughTheIndexWasBuiltBeforeThatWasRecorded() throws IOException {
    JobFolders folders =
        new JobFolders(root.resolve("data"), root.resolve("out"), root.resolve("state"), List.of());
    Files.createDirectories(folders.state());
    Files.writeString(Files.createDirectories(folders.out()).resolve("old"), "x");
    Output old = new Output("old", 1, 0, new Digest(1, 2, 3, 4));
    try (Manifest manifest = Manifest.write(folders.state())) {
      OutputOwners owners =
          new OutputOwners(
              manifest,
              FolderDestination.of(
                  folders,
                  List.of(),
                  key -> key,
                  MadeFiles.ofOthers(Settings.DEFAULTS),
                  Volume.of(root)),
              new OutputNames(),
              _ -> true,
              folders);
      manifest.put(Entry.waiting("first").unfinished(List.of(old)));

      owners.release("old");
      // Another item of the batch asks this while it is published.
      assertThat(owners.isOwned("unrelated")).isFalse();
      manifest.put(Entry.waiting("first").unfinished(List.of()));
      owners.endBatch();

      assertThat(owners.isOwned("old")).isFalse();
      owners.claim(Entry.waiting("second"), List.of(old), _ -> {});
      assertThat(owners.isOwned("old")).isTrue();
    }
  }
}
