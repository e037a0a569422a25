package dev.stet.process;

import dev.stet.files.Json;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Values;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Starts the command once for each item. */
record CommandRunner(
    Settings job, Invocation command, @Nullable Pattern failOn, Shell shell, Consumer<String> warn)
    implements ItemRunner {
  @Override
  public CallResult run(Call call) throws IOException, InterruptedException {
    Values values = call.values();
    LogTail log = new LogTail();
    ErrorStream errors = new ErrorStream(log, failOn);
    String outputFile = job.get(Keys.STDOUT) ? values.out() : null;
    String exit =
        shell.execute(command, values, call.variables(), call.folder(), outputFile, errors);
    String error = exit != null ? "the command " + exit : errors.verdict();
    return new CallResult(
        error,
        () -> command.show(values),
        log.text(),
        facts(call),
        ReportedReads.take(call.readsFile(), job.directory()));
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
              + Json.describe(e));
      return "";
    } finally {
      Files.delete(call.factsFile());
    }
  }
}
