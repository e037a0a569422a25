package dev.stet.process;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A process to start. Its texts may hold any bytes, in the form that {@code Names} gives them.
 *
 * @param words the program and its arguments. A program without a slash is looked up on the PATH of
 *     {@code variables}.
 * @param variables its whole environment
 * @param directory the folder in which it starts
 * @param outputFile the absolute path of a file that takes its standard output, or null for a sink
 *     to take it
 * @param marked whether it gets one more variable, by which the {@link Watchdog} finds what it
 *     starts in its first moments. That variable differs each time.
 */
public record Launch(
    List<String> words,
    Variables variables,
    String directory,
    @Nullable String outputFile,
    boolean marked) {
  /** A process that gets exactly these variables. */
  public Launch(
      List<String> words,
      Map<String, String> variables,
      String directory,
      @Nullable String outputFile) {
    this(words, Variables.of(variables), directory, outputFile, false);
  }

  Launch withMark(String mark) {
    return marked
        ? new Launch(
            words, variables.with(Map.of("STET_LAUNCH", mark)), directory, outputFile, true)
        : this;
  }

  Launch unmarked() {
    return new Launch(words, variables, directory, outputFile, false);
  }
}
