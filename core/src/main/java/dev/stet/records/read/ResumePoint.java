package dev.stet.records.read;

/**
 * Where the reading of a file goes on.
 *
 * @param offset in its text as UTF-8, after any unzipping
 * @param lines the number of lines before it
 * @param encoding the encoding of the lines before it
 */
public record ResumePoint(long offset, long lines, Encoding encoding) {
  public static final ResumePoint START = new ResumePoint(0, 0, Encoding.ASCII);

  /**
   * What a file has turned out to be so far. UTF8 stands for any text beyond ASCII. Only stet 0.1.0
   * and 0.2.0 stored WINDOWS_1252, for a file that they took for that.
   */
  public enum Encoding {
    ASCII,
    UTF8,
    WINDOWS_1252
  }
}
