package dev.stet.cli;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.hash.Sums;
import dev.stet.cli.text.Console;
import java.util.List;
import java.util.OptionalInt;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class HashCommand implements Command {
  private static final int MOST_BITS = 512;
  private static final OptionSpec.Builder PLAIN =
      Flags.optional(
          "Ordinary BLAKE2b, as b2sum -l BITS prints. 512 by default.", "BITS", "512", "--plain");
  private static final OptionSpec.Builder CHECK =
      Flags.plain("Reads lists of digests from the PATHs, and checks them.", "--check", "-c");
  private static final OptionSpec.Builder QUIET =
      Flags.plain("With -c, prints only the files that fail.", "--quiet", "-q");

  @Override
  public CommandSpec spec() {
    return Flags.command(
            "Prints the content digest of files and folders, or checks a list.",
            "[FLAGS] [PATH...]",
            """
            A file's digest is the one that the manifest records. Lines are laid out as
            b2sum's are. Without a PATH, or for -, standard input is read. Exits 1 if a
            file cannot be read or does not match.
            """,
            """
            stet hash data/*.gpkg > sums
            stet hash -c sums
            stet hash --plain=128 roads.gpkg    # equals b2sum -l 128
            """,
            PLAIN,
            CHECK,
            QUIET)
        .addPositional(Flags.operands("0..*"));
  }

  @Override
  public Exit run(Arguments arguments, Console console) throws InterruptedException {
    List<String> names = arguments.operands().isEmpty() ? List.of("-") : arguments.operands();
    String bits = arguments.value(PLAIN).orElse(null);
    Sums sums =
        new Sums(
            console,
            bits == null ? OptionalInt.empty() : OptionalInt.of(bits(bits)),
            arguments.has(QUIET));
    return Exit.of(arguments.has(CHECK) ? sums.check(names) : sums.print(names));
  }

  private static int bits(String text) {
    int bits = text.matches("[0-9]{1,3}") ? Integer.parseInt(text) : 0;
    if (bits == 0 || bits > MOST_BITS || bits % Byte.SIZE != 0) {
      throw new UsageException("--plain=" + text + ": give a multiple of 8, from 8 to 512");
    }
    return bits;
  }
}
