package dev.stet.execute.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Readers;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Volume;
import dev.stet.job.Check;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.store.Companions;
import dev.stet.store.FolderSource;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.ItemSource;
import dev.stet.store.ListedFile;
import dev.stet.store.Output;
import dev.stet.store.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskOrderTest {
  @TempDir Path folder;

  @Test
  void aNodeFindsEachKindOfInputAsTheCoordinatorSawIt() throws IOException {
    Files.createDirectory(folder.resolve("c.gdb"));
    for (String name : List.of("a.txt", "b.shp", "b.DBF", "c.gdb/table")) {
      Files.writeString(folder.resolve(name), name);
    }
    FolderSource files =
        new FolderSource(
            folder, Volume.LOCAL, Companions.BUILT_IN, InstantSource.system(), _ -> {});
    List<Input> members =
        List.of("a.txt", "b.shp", "c.gdb", "gone").stream().map(files::look).toList();
    String variant = ItemKey.ofEach("zoom", "3");
    Input sent = Input.group("all", members).as(variant);

    Input received = carried(sent);

    assertThat(received.group())
        .hasExactlyElementsOfTypes(
            Input.SingleFile.class,
            Input.FileWithCompanions.class,
            Input.WholeFolder.class,
            Input.Broken.class);
    try (Readers readers = new Readers(Volume.LOCAL, 1)) {
      Source items = new ItemSource(files, _ -> "all", 0, List.of(variant), Check.STAT, readers);
      Input seen = items.lookAgain(received);
      assertThat(seen.key()).isEqualTo(sent.key());
      assertThat(seen.stamp()).isEqualTo(sent.stamp());
      assertThat(seen.stamp().sameMtime(received.stamp())).isTrue();
    }
  }

  @Test
  void aListedFileKeepsItsRow() {
    ListedFile row = ListedFile.of(new Output("a", 1, 2, new Digest(3, 4, 5, 6), false, "tag"));

    Input received = carried(Input.listedFile(row));

    assertThat(received.isListed()).isTrue();
    assertThat(received.allMembers()).extracting(Input.Member::listed).containsExactly(row);
  }

  private static Input carried(Input input) {
    Packer packer = new Packer();
    TaskOrder.packInput(input, packer);
    return TaskOrder.unpackInput(new Unpacker(packer.take()), 0);
  }
}
