package dev.stet.manifest;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.report.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The command and log of each input's last failure, as text files that only reports read. */
public final class FailureLogs {
  private static final int MOST = 1000;
  private static final char END_OF_COMMAND = '\f';

  private final Path folder;
  private int count = -1;

  public FailureLogs(Path state) {
    folder = state.resolve("failures.d");
  }

  public void save(String input, Failure failure) throws IOException {
    Path file = fileOf(input);
    if (count < 0) {
      count = Trees.list(Files.createDirectories(folder)).size();
    }
    boolean known = Files.exists(file);
    if (known || count < MOST) {
      count += known ? 0 : 1;
      Files.write(
          file,
          Names.bytes(
              failure.command().replace(END_OF_COMMAND, ' ')
                  + END_OF_COMMAND
                  + "\n"
                  + failure.log()));
    }
  }

  public void remove(String input) throws IOException {
    Files.deleteIfExists(fileOf(input));
  }

  private Path fileOf(String input) {
    return folder.resolve(Ids.hex(Ids.of(List.of(input))) + ".log");
  }
}
