package dev.stet.process;

import dev.stet.dependency.AccessLog;
import dev.stet.files.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths that a command wrote to {@code $STET_READS}: one a line, or the rules of a depfile. */
final class ReportedReads {
  private static final int MOST_BYTES = 32 << 20;
  private static final Pattern RULE = Pattern.compile("(?s).+?(?<!\\\\):(?:\\s(.*)|$)");

  private ReportedReads() {}

  /** Reads the file and deletes it. Relative paths in it start at {@code directory}. */
  static List<String> take(Path file, Path directory) throws IOException {
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      List<String> paths = parse(Names.decode(bytes, 0, bytes.length), directory);
      if (bytes.length > MOST_BYTES || paths.size() > AccessLog.MOST_PATHS) {
        throw new FileSystemException(
            "STET_READS",
            null,
            "it lists more than "
                + AccessLog.MOST_PATHS
                + " paths. Report a folder's index in place of its files.");
      }
      return paths;
    } finally {
      Files.delete(file);
    }
  }

  private static List<String> parse(String text, Path directory) {
    Set<String> paths = new LinkedHashSet<>();
    String joined = text.replaceFirst("^\uFEFF", "").replace("\r\n", "\n").replace("\\\n", " ");
    for (String line : joined.split("[\n\0]", -1)) {
      Matcher rule = RULE.matcher(line);
      // A file's own name may hold a colon and a space.
      if (!rule.matches() || Files.exists(Names.resolve(directory, line))) {
        paths.add(line);
      } else if (rule.group(1) != null) {
        for (String word : rule.group(1).split("(?<!\\\\)\\s+", -1)) {
          paths.add(word.replaceAll("\\\\([ \t#:])", "$1").replace("$$", "$"));
        }
      }
    }
    paths.remove("");
    return List.copyOf(paths);
  }
}
