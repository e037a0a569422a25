package dev.stet.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stet.FileNames;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.Manual;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.job.JobKey;
import dev.stet.job.StetException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stet program: picks the command, and turns its outcome into a message and a status. */
public final class Main {
  private final Console console;
  private boolean debug;
  private boolean signalled;
  private @Nullable Signals signals;

  Main(Console console) {
    this.console = console;
  }

  public static void main(String[] args) {
    Main main = new Main(new Console(new FileOutputStream(FileDescriptor.out), System.err));
    Exit exit = main.run(exact(args));
    // System.exit first sets up logging, so a run that succeeds returns instead.
    if (!main.signalled && exit != Exit.DONE) {
      System.exit(exit.status);
    }
  }

  Exit run(List<String> words) {
    Exit exit = runAndTell(words);
    signalled = signals != null && signals.release();
    return exit;
  }

  private Exit runAndTell(List<String> words) {
    Exit exit;
    try {
      exit = dispatch(words);
    } catch (UsageException e) {
      exit = stop(Exit.USAGE, e.getMessage(), e);
    } catch (StetException e) {
      exit = stop(Exit.of(e.kind()), e.getMessage(), e);
    } catch (InterruptedException e) {
      exit = stop(Exit.INTERRUPTED, "interrupted", e);
    } catch (OutOfMemoryError e) {
      exit =
          stop(
              Exit.CANNOT_RUN,
              "out of memory. Finished items stay recorded. Run again with fewer jobs or readers, or with more heap, as in STET_JAVA_OPTS=-Xmx8g.",
              e);
    } catch (RuntimeException | Error e) {
      exit = stop(Exit.CANNOT_RUN, "unexpected fault: " + e + ". --debug shows where.", e);
    }
    console.flush();
    if (console.loss().isPresent()) {
      console.message("stet: cannot write to standard output: " + console.loss().get());
      return exit == Exit.DONE ? Exit.CANNOT_RUN : exit;
    }
    return exit;
  }

  private Exit dispatch(List<String> words) throws InterruptedException {
    if (words.isEmpty()) {
      console.message(Manual.programHelp(Commands.program()).stripTrailing());
      return Exit.USAGE;
    }
    List<String> others = words.subList(1, words.size());
    switch (words.getFirst()) {
      case "--version", "-V" -> console.line("stet " + Manual.version());
      case "--help", "-h", "help" ->
          console.print(
              others.isEmpty() || others.getFirst().startsWith("-")
                  ? Manual.programHelp(Commands.program())
                  : Commands.help(others.getFirst()));
      default -> {
        return execute(words.getFirst(), others);
      }
    }
    return Exit.DONE;
  }

  private Exit execute(String name, List<String> words) throws InterruptedException {
    // hash reads no job, and needs the second core for its kernel.
    if (!name.equals("hash")) {
      new Preloader().start();
    }
    Command command = Commands.named(name);
    List<JobKey> keys = command.keys();
    Arguments arguments = Arguments.parse(command.spec().name(name), keys, words);
    debug = arguments.has(Flags.DEBUG);
    if (arguments.has(Flags.HELP)) {
      console.print(Commands.help(name));
      return Exit.DONE;
    }
    if (keys.isEmpty()) {
      return command.run(arguments, console);
    }
    signals = Signals.watch(); // Only a job has child processes to end.
    try (HeapCollector _ = new HeapCollector()) {
      return command.run(arguments, console);
    }
  }

  private Exit stop(Exit exit, @Nullable String message, Throwable cause) {
    console.message("stet: " + message);
    if (debug) {
      StringWriter trace = new StringWriter();
      cause.printStackTrace(new PrintWriter(trace));
      console.message(trace.toString().stripTrailing());
    }
    return exit;
  }

  /**
   * Restores the bytes of arguments that are not UTF-8. The JVM replaces them, but Linux has them.
   */
  private static List<String> exact(String[] args) {
    if (String.join("", args).indexOf(0xFFFD) < 0) {
      return List.of(args);
    }
    try {
      String line = Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1);
      List<String> all = List.of(line.split("\0", -1));
      int end = all.size() - 1;
      return end < args.length
          ? List.of(args)
          : all.subList(end - args.length, end).stream()
              .map(word -> FileNames.decode(word.getBytes(ISO_8859_1)))
              .toList();
    } catch (IOException notLinux) {
      return List.of(args);
    }
  }
}
