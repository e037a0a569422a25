package dev.stet.manifest.bucket;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.report.RunInProgress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The one object that is both the lock of a state and its table of contents. Since every write of
 * it is conditional, a run that has lost the lock can record nothing.
 *
 * <pre>
 * format  run  writes  held  holder  since  count file...
 * file    name  count piece...
 * piece   name  tag  length
 * </pre>
 *
 * @param run the id of the run that wrote it
 * @param writes how often it has been written, so that no two versions have one tag
 * @param holder null if the lock is free
 * @param files the pieces of each file in order, by its path in the state folder
 */
record StateIndex(
    String run, long writes, @Nullable RunInProgress holder, Map<String, List<FilePiece>> files) {
  static final String NAME = "index.stet";
  static final StateIndex EMPTY = new StateIndex("", 0, null, Map.of());
  private static final String FORMAT = "stet state 1";

  /** An object that is never changed, and holds a stretch of one file. */
  record FilePiece(String name, String tag, long length) {}

  static StateIndex decode(byte[] bytes, String address) {
    try {
      Unpacker from = new Unpacker(bytes);
      String format = from.text();
      if (!format.equals(FORMAT)) {
        throw format.startsWith("stet state ")
            ? new StetException(
                StetException.Kind.NEWER_STATE,
                address + " is from a newer version of stet. Nothing was changed. Upgrade stet.")
            : damaged(address);
      }
      String run = from.text();
      long writes = from.count();
      RunInProgress holder =
          from.truth()
              ? new RunInProgress(from.text(), Instant.ofEpochMilli(from.word()), List.of())
              : null;
      Map<String, List<FilePiece>> files = new TreeMap<>();
      for (int left = from.smallCount(); left > 0; left--) {
        String name = from.text();
        List<FilePiece> pieces =
            from.list(() -> new FilePiece(from.text(), from.text(), from.count()));
        if (!Names.normalize(name).equals(name) || Names.isWithin(name, "..")) {
          throw damaged(address);
        }
        files.put(name, pieces);
      }
      return new StateIndex(run, writes, holder, files);
    } catch (IndexOutOfBoundsException | ArithmeticException _) {
      throw damaged(address);
    }
  }

  byte[] encode() {
    Packer to = new Packer().text(FORMAT).text(run).count(writes);
    to.optional(holder, held -> to.text(held.holder()).word(held.since().toEpochMilli()));
    to.count(files.size());
    files.forEach(
        (name, pieces) ->
            to.text(name)
                .list(pieces, piece -> to.text(piece.name).text(piece.tag).count(piece.length)));
    return to.take();
  }

  Set<String> pieceNames() {
    return files.values().stream()
        .flatMap(List::stream)
        .map(FilePiece::name)
        .collect(Collectors.toSet());
  }

  static StetException damaged(String address) {
    return new StetException(
        StetException.Kind.DAMAGED_STATE,
        address
            + " is damaged or missing. Nothing was changed. Restore the state from a backup; or delete all of it, and run `stet adopt` to record the existing outputs as current.");
  }
}
