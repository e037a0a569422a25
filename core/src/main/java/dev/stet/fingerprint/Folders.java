package dev.stet.fingerprint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.stet.fingerprint.Fingerprinter.Member;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.commons.codec.DecoderException;
import org.apache.commons.codec.net.PercentCodec;
import org.jspecify.annotations.Nullable;

/** Digests of whole folders. */
public final class Folders {
  private Folders() {}

  /** The set digest of all files under a folder. Links are followed; pipes and sockets left out. */
  public static Digest digest(Path folder) throws IOException {
    Volume volume = Volume.of(folder);
    Fingerprinter fingerprinter = new Fingerprinter(volume, _ -> {});
    int prefix = exactName(folder).length;
    ExecutorService readers = Executors.newFixedThreadPool(volume.readers());
    try (Stream<Path> paths = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      List<Future<@Nullable Member>> reads = new ArrayList<>();
      paths.forEach(path -> reads.add(readers.submit(() -> member(fingerprinter, path, prefix))));
      List<Member> members = new ArrayList<>();
      for (Future<@Nullable Member> read : reads) {
        Member member = read.get();
        if (member != null) {
          members.add(member);
        }
      }
      return Fingerprinter.ofSet(members);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (ExecutionException e) {
      throw Reading.failure(e);
    } catch (InterruptedException e) {
      throw Reading.interrupted();
    } finally {
      readers.shutdownNow();
    }
  }

  private static @Nullable Member member(Fingerprinter fingerprinter, Path path, int prefix)
      throws IOException {
    Stat stat = Stat.of(path);
    if (!stat.isFile()) {
      return null;
    }
    byte[] name = exactName(path);
    return new Member(
        Arrays.copyOfRange(name, prefix, name.length), fingerprinter.digest(path, stat.stamp()));
  }

  /** Only a URI keeps the bytes of a name that is not UTF-8. A folder's ends in a slash. */
  private static byte[] exactName(Path path) throws IOException {
    URI uri = path.toUri();
    try {
      return new PercentCodec().decode(uri.toASCIIString().getBytes(US_ASCII));
    } catch (DecoderException e) {
      throw new IOException("cannot tell the name of " + uri, e);
    }
  }
}
