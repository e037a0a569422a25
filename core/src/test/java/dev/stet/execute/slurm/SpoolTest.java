package dev.stet.execute.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.manifest.FramedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
  @Test
  void aFrameThatIsCutOffOrStillZerosIsLeftForTheNextLook(@TempDir Path folder) throws IOException {
    Path file = Files.createFile(folder.resolve("results"));
    byte[] first = {1, 2, 3};
    byte[] second = {4, 5, 6, 7};
    Spool.append(file, List.of(first));
    int boundary = (int) Files.size(file);
    Spool.append(file, List.of(second));
    byte[] whole = Files.readAllBytes(file);
    for (int arrived = boundary; arrived < whole.length; arrived++) {
      byte[] part = Arrays.copyOf(whole, arrived);
      for (byte[] seen : List.of(part, Arrays.copyOf(part, whole.length))) {
        FramedFile.Frames frames = Spool.read(Files.write(file, seen), 0);
        assertThat(frames.payloads()).containsExactly(first);
        assertThat(frames.end()).isEqualTo(boundary);
      }
    }
    assertThat(Spool.read(Files.write(file, whole), boundary).payloads()).containsExactly(second);
  }
}
