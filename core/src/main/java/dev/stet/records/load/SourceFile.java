package dev.stet.records.load;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.records.map.Mapping;
import dev.stet.records.read.BadFile;
import dev.stet.records.read.FilePrefix;
import dev.stet.records.read.RawRecord;
import dev.stet.records.read.RecordReader;
import dev.stet.records.read.ResumePoint;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.value.BadRecord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of the source as it is now. Only its first {@link #length} bytes count in this run.
 *
 * @param path the file as the glob names it
 * @param tag an object's ETag, and empty for a local file
 * @param problem why it cannot be read
 */
record SourceFile(
    FileSelection selection,
    String path,
    Stamp stamp,
    String tag,
    String digest,
    @Nullable String problem) {
  /** Asks {@link #unzippedDigest} for all bytes. */
  static final long WHOLE = Long.MAX_VALUE;

  static SourceFile unreadable(FileSelection selection, String path, IOException cause) {
    Interrupts.check();
    return new SourceFile(
        selection, path, Stamp.NONE, "", "", "cannot read it: " + Causes.of(cause));
  }

  Path location() throws IOException {
    return selection.content(path);
  }

  long length() {
    return stamp.size();
  }

  /** Its mtime in milliseconds. */
  long modified() {
    return TimeUnit.NANOSECONDS.toMillis(stamp.mtime());
  }

  /** The same file, which fails for this reason if it is loaded. */
  SourceFile failing(String why) {
    return new SourceFile(selection, path, stamp, tag, digest, why);
  }

  RecordReader open(Mapping mapping, ResumePoint from) throws IOException {
    return RecordReader.open(location(), length(), from, mapping.needed(), mapping.format());
  }

  /** Passes on the records that parse, for as long as {@code wantsMore} returns true. */
  void search(Mapping mapping, Predicate<RawRecord> wantsMore) throws IOException {
    try (RecordReader reader = open(mapping, ResumePoint.START)) {
      for (boolean more = true; more && reader.next(); ) {
        Interrupts.check();
        try {
          more = wantsMore.test(reader.parse());
        } catch (BadRecord _) {
          // Loading the file says what is wrong with it.
        }
      }
    }
  }

  /** Whether it has the content that was loaded, and perhaps more after that. */
  boolean continues(LoadedFile known) {
    if (isZipped(path) && !isZipped(known.path())) {
      return unzippedDigest(known.length()).equals(known.digest());
    }
    try {
      return known
          .digest()
          .equals(length() > known.length() ? digestOf(location(), known.length()) : digest);
    } catch (IOException _) {
      Interrupts.check();
      return false; // Reading it whole will fail too, and say why.
    }
  }

  static boolean isZipped(String path) {
    return path.endsWith(".gz");
  }

  /** What app.log has in common with app.log.1, app.1.log.gz and app-20260301.log. */
  static String stem(String path) {
    return Names.name(path).replaceFirst("(?s)([-_]\\d[-_\\d]*)?\\..*", "");
  }

  /**
   * The digest of the first bytes that it holds when unzipped. Empty if it does not unzip to so
   * many.
   */
  String unzippedDigest(long bytes) {
    try (InputStream zipped = new FilePrefix(location(), length());
        InputStream in = new GZIPInputStream(zipped, 1 << 16)) {
      return Fingerprinter.ofStream(bytes == WHOLE ? in : new FilePrefix(in, bytes)).hex();
    } catch (IOException _) {
      Interrupts.check();
      return "";
    }
  }

  /** The file may have grown since it was hashed, but what was parsed must be what was hashed. */
  void requireUnchanged() throws IOException {
    if (tag.isEmpty()
        && !Stat.of(location()).stamp().sameStat(stamp)
        && !digestOf(location(), length()).equals(digest)) {
      throw new BadFile("it changed while it was read");
    }
  }

  static String digestOf(Path file, long length) throws IOException {
    try (InputStream in = new FilePrefix(file, length)) {
      return Fingerprinter.ofStream(in).hex();
    }
  }
}
