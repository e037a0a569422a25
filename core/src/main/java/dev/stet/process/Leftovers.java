package dev.stet.process;

import static dev.stet.process.ProcessFiles.idsAfter;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import dev.stet.system.Libc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the processes that may still be working on a result after its command has exited, or its
 * worker has answered. Publishing the result then would cut it short.
 *
 * @param session the id of the command, which leads a session
 * @param mark the text that its descendants have in a variable, even in a session of their own
 * @param since the newest process id from before the work
 * @param began the {@link System#nanoTime} at that moment
 * @param staged the private folder of its outputs, or null if its effects may be anywhere
 * @param isWorker whether the command and its helpers live on for the next item
 */
record Leftovers(
    int session, String mark, int since, long began, @Nullable String staged, boolean isWorker) {
  /** Process ids go round, and within this time they cannot have gone all the way. */
  private static final long QUICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private static final int MOST_ROUNDS = 4;
  private static final int OPEN_FOR_WRITING = 0200;

  /** A script may do anything next, however idle it looks. */
  private static final Pattern INTERPRETER =
      Pattern.compile(
          "(ba|da|a|k|z|c|tc|fi|tcl)?sh|(python|pypy|perl|ruby|php|lua)[0-9.]*|node|java|julia|R|Rscript|[gmn]?awk|xargs|make");

  /** Returns their ids. After a quick command, only the ids that it may have used are looked at. */
  List<Integer> find() {
    int newest = ProcessFiles.newestId();
    boolean few = System.nanoTime() - began < QUICK_NANOS && ProcessFiles.areFew(since, newest);
    List<Integer> found = among(few ? idsAfter(since, newest) : ProcessFiles.allIds(), newest);
    if (few && isWorker && isAtWork(session, newest)) {
      found.add(session);
    }
    // A process may have started another and exited while they were looked at.
    for (int round = 0; found.isEmpty() && round < MOST_ROUNDS; round++) {
      int seen = newest;
      newest = ProcessFiles.newestId();
      if (newest == seen) {
        break;
      }
      found = among(idsAfter(seen, newest), newest);
    }
    return found;
  }

  private List<Integer> among(List<Integer> ids, int newest) {
    List<Integer> found = new ArrayList<>();
    for (int id : ids) {
      if ((id != session || isWorker) && isAtWork(id, newest)) {
        found.add(id);
      }
    }
    return found;
  }

  private boolean isAtWork(int pid, int newest) {
    int its = Libc.GETSID.call(pid);
    if (its != session) {
      // A daemon such as an agent or a build server is meant to stay, so it must show its intent.
      return its > 0
          && staged != null
          && isDaemon(pid, its, newest)
          && usesOutput(pid, ProcessFiles.words(pid), staged);
    }
    String state = ProcessFiles.state(pid);
    if (state.isEmpty() || state.startsWith("Z") || state.startsWith("X")) {
      return false;
    }
    if (staged == null) {
      return true;
    }
    if (!isWorker && ProcessFiles.isInTracedCall(pid)) {
      return true;
    }
    String words = isWorker && pid == session ? "" : ProcessFiles.words(pid);
    if (usesOutput(pid, words, staged)) {
      return true;
    }
    String program = Names.name(words.split("\0", 2)[0]);
    return !isWorker
        && (!state.startsWith("S") || program.isEmpty() || INTERPRETER.matcher(program).matches());
  }

  private boolean isDaemon(int pid, int itsSession, int newest) {
    boolean isNew = newest > since ? pid > since && pid <= newest : pid > since || pid <= newest;
    return isNew
        && itsSession != Libc.GETSID.call(0)
        && !ProcessFiles.isChildOfStet(itsSession)
        && ProcessFiles.variables(pid).contains(mark);
  }

  /** Whether it has a file in the folder open for writing, or was told of the folder. */
  private boolean usesOutput(int pid, String words, String folder) {
    if (words.contains(folder + "/")
        || words.contains(folder + "\0")
        || (!isWorker && leadsInto(ProcessFiles.entry(pid, "cwd"), folder))) {
      return true;
    }
    try {
      for (Path open : Trees.list(ProcessFiles.entry(pid, "fd"))) {
        Stat link = leadsInto(open, folder) ? Stat.ifReachable(open, NOFOLLOW_LINKS) : null;
        if (link != null && (link.mode() & OPEN_FOR_WRITING) != 0) {
          return true;
        }
      }
    } catch (IOException _) {
      // The process has ended, or is another user's.
    }
    return false;
  }

  private static boolean leadsInto(Path link, String folder) {
    try {
      return Names.isWithin(Names.whole(Files.readSymbolicLink(link)), folder);
    } catch (IOException _) {
      return false;
    }
  }
}
