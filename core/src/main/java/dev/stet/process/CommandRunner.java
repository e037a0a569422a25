package dev.stet.process;

import dev.stet.dependency.AccessLog;
import dev.stet.files.Json;
import dev.stet.files.Names;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Values;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts the command once for each item, and collects the facts and paths that it reports. */
record CommandRunner(
    Settings job, Invocation command, Supplier<CommandLog> logs, Shell shell, Consumer<String> warn)
    implements ItemRunner {
  private static final int MOST_BYTES_OF_READS = 32 << 20;
  private static final Pattern RULE = Pattern.compile("(?s).+?(?<!\\\\):(?:\\s(.*)|$)");

  @Override
  public CallResult run(Call call) throws IOException, InterruptedException {
    Values values = call.values();
    CommandLog log = logs.get();
    String outputFile = job.get(Keys.STDOUT) ? values.out() : null;
    String exit = shell.execute(command, values, call.variables(), call.folder(), outputFile, log);
    String error = exit != null ? "the command " + exit : log.verdict();
    return new CallResult(
        error, () -> command.show(values), log.text(), facts(call), reads(call.readsFile()));
  }

  /** The output is good even if its facts are not, so bad facts cost only a warning. */
  private String facts(Call call) throws IOException {
    if (!Files.isRegularFile(call.factsFile())) {
      return "";
    }
    try (InputStream in = Files.newInputStream(call.factsFile())) {
      return Facts.read(in.readNBytes(Facts.MOST_BYTES + 1));
    } catch (IOException e) {
      warn.accept(
          call.values().path()
              + ": its facts are left out, since STET_FACTS must hold one JSON object: "
              + shell.secrets().mask(Json.describe(e)));
      return "";
    } finally {
      Files.delete(call.factsFile());
    }
  }

  /**
   * The paths that a command wrote to {@code $STET_READS}: one a line, or the rules of a depfile.
   */
  private List<String> reads(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES_OF_READS + 1);
      List<String> paths = parseReads(Names.decode(bytes));
      if (bytes.length > MOST_BYTES_OF_READS || paths.size() > AccessLog.MOST_PATHS) {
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

  private List<String> parseReads(String text) {
    Set<String> paths = new LinkedHashSet<>();
    String joined = text.replaceFirst("^\uFEFF", "").replace("\r\n", "\n").replace("\\\n", " ");
    for (String line : joined.split("[\n\0]", -1)) {
      Matcher rule = RULE.matcher(line);
      // A file's own name may hold a colon and a space.
      if (!rule.matches() || Files.exists(Names.resolve(job.directory(), line))) {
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
