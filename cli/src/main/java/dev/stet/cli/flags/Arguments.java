package dev.stet.cli.flags;

import dev.stet.FileNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A parsed command line.
 *
 * @param values the values of each flag given, by its name
 * @param rest what follows {@code --}, for a command that takes a job
 */
public record Arguments(
    Syntax syntax, Map<String, List<String>> values, List<String> operands, List<String> rest) {
  /** Parses the words after a command's name. */
  public static Arguments parse(Syntax syntax, List<String> words) {
    return new FlagParser(syntax).parse(words);
  }

  public boolean has(Flag flag) {
    return values.containsKey(flag.name());
  }

  public List<String> all(Flag flag) {
    return values.getOrDefault(flag.name(), List.of());
  }

  /** A flag's value. Of several, the last holds. */
  public Optional<String> value(Flag flag) {
    return has(flag) ? Optional.of(all(flag).getLast()) : Optional.empty();
  }

  /** The file or folder that a flag names. */
  public Optional<Path> path(Flag flag) {
    String text = value(flag).orElse(null);
    if (text != null && text.isEmpty()) {
      throw new UsageException(flag.spelling() + ": it is empty. Give a path.");
    }
    return text == null ? Optional.empty() : Optional.of(FileNames.path(FileNames.withHome(text)));
  }
}
