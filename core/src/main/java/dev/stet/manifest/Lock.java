package dev.stet.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stet.files.Durable;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.job.StetException;
import dev.stet.report.RunInProgress;
import dev.stet.store.JobFolders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * The right to write a job's state and outputs: an exclusive POSIX lock on the whole of one file,
 * the same in every release. The kernel frees it when its holder dies.
 *
 * <p>Whoever only asks for the holder takes a shared lock for an instant. So a run that cannot get
 * its lock asks too: if it can have a shared lock, no run is in its way, and it tries again.
 */
public final class Lock implements Closeable {
  private static final String NAME = "run.lock";
  private static final String SINCE = ", since ";
  private static final int MOST_BYTES = 512;
  private static final int MOST_TRIES = 10_000;
  private static final long PAUSE_NANOS = 2_000_000;

  /**
   * The locks of this process. Closing any channel on a file drops the process's lock on it, so a
   * file that is listed here is not opened again. Every use synchronizes on the map.
   */
  private static final Map<Path, RunInProgress> HELD_HERE = new HashMap<>();

  private final Path file;
  private final FileChannel channel;

  private Lock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Creates the state folder if need be, and locks it. */
  public static Lock acquire(Path state, Instant now) throws IOException {
    Durable.createFolders(state);
    ignoreInGit(state);
    Path file = state.toRealPath().resolve(NAME);
    RunInProgress self = thisRun(now);
    synchronized (HELD_HERE) {
      if (HELD_HERE.putIfAbsent(file, self) != null) {
        throw refusal(file, "process " + ProcessHandle.current().pid() + " (this one)");
      }
    }
    FileChannel channel = null;
    try {
      channel = FileChannel.open(file, CREATE, READ, WRITE);
      lock(file, channel);
      sign(channel, self.holder() + SINCE + self.since());
      return new Lock(file, channel);
    } catch (IOException | RuntimeException e) {
      try (FileChannel _ = channel) {
        throw e;
      } finally {
        forget(file);
      }
    }
  }

  /** This process, as the holder of a lock. */
  public static RunInProgress thisRun(Instant now) {
    return new RunInProgress(
        "process " + ProcessHandle.current().pid() + " on " + host(),
        now.truncatedTo(ChronoUnit.SECONDS),
        List.of());
  }

  /** Whether taking the lock makes a file of this name. */
  public static boolean isOwnFile(String name) {
    return name.equals(NAME) || name.equals(".gitignore");
  }

  /** Finds the run that holds the lock now, if one does. It writes nothing, and stops no run. */
  public static Optional<RunInProgress> holder(Path state) {
    try {
      Path file = state.toRealPath().resolve(NAME);
      synchronized (HELD_HERE) {
        if (HELD_HERE.containsKey(file)) {
          return Optional.of(HELD_HERE.get(file));
        }
        try (FileChannel channel = FileChannel.open(file, READ)) {
          return isHeldByARun(channel) ? Optional.of(parse(signature(channel))) : Optional.empty();
        }
      }
    } catch (IOException _) {
      // No run has made the file yet, or this mount has no locks. A report is still of use.
      return Optional.empty();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      channel.close();
    } finally {
      forget(file);
    }
  }

  private static void forget(Path file) {
    synchronized (HELD_HERE) {
      HELD_HERE.remove(file);
    }
  }

  private static void lock(Path file, FileChannel channel) throws IOException {
    for (int tries = 1; channel.tryLock() == null; tries++) {
      if (isHeldByARun(channel)) {
        throw refusal(file, signature(channel));
      }
      if (tries == MOST_TRIES) {
        throw new FileSystemException(
            file.toString(),
            null,
            "a program other than stet keeps a shared lock on it. End that program.");
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private static boolean isHeldByARun(FileChannel channel) throws IOException {
    try (FileLock shared = channel.tryLock(0, Long.MAX_VALUE, true)) {
      return shared == null;
    }
  }

  private static String signature(FileChannel channel) throws IOException {
    ByteBuffer text = ByteBuffer.allocate(MOST_BYTES);
    channel.read(text, 0);
    return new String(text.array(), 0, text.position(), UTF_8).strip();
  }

  private static RunInProgress parse(String signature) {
    String[] parts = signature.split(SINCE, 2);
    try {
      return new RunInProgress(parts[0], Instant.parse(parts[parts.length - 1]), List.of());
    } catch (DateTimeParseException _) {
      return new RunInProgress("a process that is just starting", Instant.now(), List.of());
    }
  }

  /** The text is padded and the file is not truncated, so a full disk needs no new block. */
  private static void sign(FileChannel channel, String holder) throws IOException {
    String padding = " ".repeat(Math.clamp(channel.size() - holder.length() - 1, 0, MOST_BYTES));
    channel.write(ByteBuffer.wrap((holder + padding + "\n").getBytes(UTF_8)), 0);
  }

  /** A folder that holds other files is the user's, and git must go on seeing them. */
  private static void ignoreInGit(Path state) throws IOException {
    if (!Files.exists(state.resolve(NAME))
        && Trees.list(state).stream()
            .allMatch(
                each ->
                    Files.exists(each.resolve(NAME)) || each.endsWith(JobFolders.PRIVATE_CACHES))) {
      Files.writeString(state.resolve(".gitignore"), "*\n");
    }
  }

  private static String host() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException _) {
      return System.getenv().getOrDefault("HOSTNAME", "an unknown host");
    }
  }

  private static StetException refusal(Path file, String holder) {
    return new StetException(
        StetException.Kind.LOCKED,
        "another run of this job holds "
            + Names.whole(file)
            + ": "
            + (holder.isEmpty() ? "it is just starting" : holder)
            + ". Wait for it, or end it.");
  }
}
