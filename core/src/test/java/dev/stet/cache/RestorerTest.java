package dev.stet.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.dependency.Dependencies;
import dev.stet.dependency.FoundDependencies;
import dev.stet.execute.Outcome;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Volume;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.FolderDestination;
import dev.stet.store.Input;
import dev.stet.store.JobFolders;
import dev.stet.store.MadeFiles;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import dev.stet.store.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestorerTest {
  private static final Digest CONTENT = Fingerprinter.ofBytes(new byte[] {'x'});

  @TempDir Path root;

  private static CachedFile file(String name) {
    return new CachedFile(name, 0100644, 1, 0, CONTENT, "");
  }

  private Outcome.Made stage(CachedFile... files) throws IOException {
    Path out = Files.createDirectories(root.resolve("out"));
    Destination destination =
        FolderDestination.of(
            new JobFolders(root, out, out.resolve(".stet"), List.of()),
            List.of(),
            name -> name,
            MadeFiles.ofOthers(Settings.DEFAULTS),
            Volume.LOCAL);
    Input input = Input.file("a", Stamp.NONE, 0, true);
    Reading reading = Reading.of(input, CONTENT, List.of(), 0, null);
    Entry entry =
        Entry.done(
            "a",
            new Entry.Made(
                1, reading, "a", 0, 0, Usage.NONE, "", Result.PROCESSED, Dependencies.NONE),
            List.of());
    Restorer.Hit hit =
        new Restorer.Hit(
            CachedResult.of(entry, List.of(files)),
            (_, to) -> Files.writeString(to, "x"),
            reading,
            FoundDependencies.NONE);
    try (Staging staging = destination.staging(_ -> {})) {
      return new Restorer(destination, staging)
          .stage(new DueItem(input, entry, Reason.NEW, null, null, false), hit, Result.RESTORED);
    }
  }

  @Test
  void aPlainRecordIsStaged() throws IOException {
    assertThat(stage(file("a"), file("a.prj")).outputs())
        .extracting(Output::name)
        .containsExactly("a", "a.prj");
  }

  @Test
  void noRecordLeadsAFileOutOfThePrivateFolder() throws IOException {
    CachedFile link = new CachedFile("b", 0120777, 1, 0, CONTENT, root.toString());

    assertThat(stage(file("a"), file("../../../../escaped"))).isNull();
    assertThat(stage(file("a"), file(root + "/escaped"))).isNull();
    assertThat(stage(file("a"), link, file("b/escaped"))).isNull();

    assertThat(root.resolve("escaped")).doesNotExist();
  }
}
