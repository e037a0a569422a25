package dev.stet.apply;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compares two files apart from the times at which they were written, which a GeoPackage or a TIFF
 * holds as text. Only a time that is now in the new file is passed over. Any other is data, which
 * an upgrade of the time zones may well change.
 *
 * @param from a moment before the new file was begun
 * @param to a moment after it was finished
 */
record TimesOfWriting(Instant from, Instant to) {
  private static final String MONTH =
      "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
  private static final String DATE =
      String.join(
          "|",
          "\\d{4}[-:/.]\\d\\d[-:/.]\\d\\d",
          "\\d{8}",
          "\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}",
          "\\d\\d?[ -]" + MONTH + "[ ,-]+\\d{4}",
          MONTH + " +\\d\\d?(?:,? \\d{4})?");

  /** A date and perhaps its time, or a time alone. */
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(?i)(?<date>"
              + DATE
              + ")(?:[T _-]?\\d\\d[:-]?\\d\\d(?:[:-]?\\d\\d(?:[.,]\\d{1,9})?)?)?"
              + "|\\d\\d:(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,]\\d{1,9})?)?");

  /** No timestamp is longer than this. */
  private static final int CONTEXT = 48;

  private static final int CHUNK_BYTES = 1 << 18;

  /** All time zones lie within this of UTC, and differ from it by a multiple of a quarter hour. */
  private static final Duration WIDEST_OFFSET = Duration.ofHours(14);

  private static final long QUARTER_HOUR = Duration.ofMinutes(15).toSeconds();

  /** The position of the first byte that differs for another reason, or -1. */
  long firstOther(Path before, Path after) throws IOException {
    try (FileChannel old = FileChannel.open(before);
        FileChannel made = FileChannel.open(after)) {
      long size = Math.min(old.size(), made.size());
      for (long start = 0; start < size; start += CHUNK_BYTES) {
        long first = Math.max(0, start - CONTEXT);
        int length = (int) (Math.min(size, start + CHUNK_BYTES + CONTEXT) - first);
        int at =
            firstOther(
                read(old, first, length),
                read(made, first, length),
                (int) (start - first),
                (int) (Math.min(size, start + CHUNK_BYTES) - first));
        if (at >= 0) {
          return first + at;
        }
      }
      return old.size() == made.size() ? -1 : size;
    }
  }

  private int firstOther(byte[] old, byte[] made, int start, int end) {
    for (int at = start; at < end; at++) {
      int same = Arrays.mismatch(old, at, end, made, at, end);
      if (same < 0) {
        break;
      }
      at += same;
      if (!Character.isDigit(old[at])
          || !Character.isDigit(made[at])
          || !isInTimeOfWriting(made, at)) {
        return at;
      }
    }
    return -1;
  }

  /** In a database a timestamp may follow other digits without a gap, so each start is tried. */
  private boolean isInTimeOfWriting(byte[] made, int at) {
    int first = Math.max(0, at - CONTEXT);
    String text = new String(made, first, Math.min(made.length, at + CONTEXT) - first, ISO_8859_1);
    Matcher stamp = TIMESTAMP.matcher(text);
    for (int start = 0; start <= at - first; start++) {
      if (stamp.region(start, text.length()).lookingAt()
          && stamp.end() > at - first
          && isNow(stamp)) {
        return true;
      }
    }
    return false;
  }

  private boolean isNow(Matcher stamp) {
    String date = stamp.group("date");
    if (date == null) {
      String second = stamp.group("second");
      long latest =
          60L * Integer.parseInt(stamp.group("minute"))
              + (second == null ? 59 : Integer.parseInt(second));
      return Math.floorMod(latest - from.getEpochSecond(), QUARTER_HOUR)
          <= to.getEpochSecond() - from.getEpochSecond() + (second == null ? 59 : 0);
    }
    List<Integer> numbers =
        Arrays.stream(date.split("\\D+"))
            .filter(part -> !part.isEmpty())
            .map(Integer::valueOf)
            .sorted()
            .toList();
    return dateOf(from.minus(WIDEST_OFFSET))
        .datesUntil(dateOf(to.plus(WIDEST_OFFSET)).plusDays(1))
        .anyMatch(day -> spellings(day).contains(numbers));
  }

  /** The numbers with which a day may be written, in ascending order. */
  private static List<List<Integer>> spellings(LocalDate day) {
    int year = day.getYear();
    int month = day.getMonthValue();
    int ofMonth = day.getDayOfMonth();
    return List.of(
        List.of(Math.min(ofMonth, month), Math.max(ofMonth, month), year),
        List.of(10_000 * year + 100 * month + ofMonth),
        List.of(ofMonth, year),
        List.of(ofMonth));
  }

  private static LocalDate dateOf(Instant instant) {
    return LocalDate.ofInstant(instant, ZoneOffset.UTC);
  }

  private static byte[] read(FileChannel file, long position, int length) throws IOException {
    return Channels.newInputStream(file.position(position)).readNBytes(length);
  }
}
