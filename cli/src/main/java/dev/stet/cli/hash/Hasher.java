package dev.stet.cli.hash;

import dev.stet.Digests;
import dev.stet.FileNames;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Hashes several files at once, and hands on the results in the order of asking. */
final class Hasher {
  /** Stands for stet's own digest where the bits of a plain one are expected. */
  static final int OWN_DIGEST = 0;

  private static final int AHEAD = 8 * Runtime.getRuntime().availableProcessors();

  /** Hears of each file, on the thread that asked. */
  interface Results {
    void hashed(SumLine asked, String digest);

    void unreadable(String name, IOException fault);
  }

  private record Pending(SumLine asked, FutureTask<String> digest) {}

  private final Queue<Pending> pending = new ArrayDeque<>();
  private final Results results;

  Hasher(Results results) {
    this.results = results;
  }

  void add(SumLine asked, int bits) throws InterruptedException {
    FutureTask<String> digest = new FutureTask<>(() -> digest(asked.name(), bits));
    if (asked.name().equals("-")) {
      digest.run(); // Standard input may be named twice, and has one position.
    } else {
      Thread.startVirtualThread(digest);
    }
    pending.add(new Pending(asked, digest));
    if (pending.size() > AHEAD) {
      deliver(pending.remove());
    }
  }

  void finish() throws InterruptedException {
    while (!pending.isEmpty()) {
      deliver(pending.remove());
    }
  }

  private void deliver(Pending next) throws InterruptedException {
    try {
      results.hashed(next.asked(), next.digest().get());
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof IOException fault)) {
        throw new IllegalStateException(e.getCause());
      }
      results.unreadable(next.asked().name(), fault);
    }
  }

  private static String digest(String name, int bits) throws IOException {
    if (name.equals("-")) {
      return digest(System.in, bits);
    }
    if (name.isEmpty()) {
      throw new IOException("No such file or directory");
    }
    Path path = FileNames.path(name);
    if (Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
      try (InputStream pipe = new FileInputStream(path.toFile())) {
        return digest(pipe, bits);
      }
    }
    return bits == OWN_DIGEST ? Digests.of(path) : Digests.plain(path, bits);
  }

  private static String digest(InputStream in, int bits) throws IOException {
    return bits == OWN_DIGEST ? Digests.of(in) : Digests.plain(in, bits);
  }
}
