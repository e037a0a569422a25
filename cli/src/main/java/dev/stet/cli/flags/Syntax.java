package dev.stet.cli.flags;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one command accepts, and what its help says.
 *
 * @param summary one sentence
 * @param synopsis what follows the command's name
 * @param mostOperands how many words that are not flags may stand before {@code --}
 * @param flags its own
 * @param settings the flags that stand for a job file's keys
 */
public record Syntax(
    String name,
    String summary,
    String synopsis,
    int mostOperands,
    String description,
    String examples,
    List<Flag> flags,
    List<Flag> settings) {
  public static final Flag HELP = Flag.plain("help", "Shows this help.").or("-h");
  public static final Flag DEBUG = Flag.plain("debug", "Shows the stack trace of an error.");
  static final List<Flag> COMMON = List.of(DEBUG, HELP);

  /** Whether the command describes a job, whose program may follow {@code --}. */
  public boolean takesJob() {
    return !settings.isEmpty();
  }

  boolean hasSetting(String flagName) {
    for (Flag flag : settings) {
      if (flag.name().equals(flagName)) {
        return true;
      }
    }
    return false;
  }

  UsageException unexpected(String operand) {
    String hint =
        takesJob() ? "Put a glob in quotes, a job file after -f, and the command after --. " : "";
    return new UsageException("\"" + operand + "\" was not expected. " + hint + seeHelp());
  }

  String seeHelp() {
    return "See stet " + name + " --help.";
  }

  @Nullable Flag find(String word) {
    for (List<Flag> group : List.of(flags, settings, COMMON)) {
      for (Flag flag : group) {
        if (flag.isSpelled(word)) {
          return flag;
        }
      }
    }
    return null;
  }
}
