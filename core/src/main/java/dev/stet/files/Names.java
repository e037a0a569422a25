package dev.stet.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/**
 * File names as strings that keep every byte. A byte that is not UTF-8 becomes the lone surrogate
 * U+DC00 plus its value. {@link Path#toString} would collapse such names, so they pass through
 * URIs.
 */
public final class Names {
  private static final boolean JVM_SPEAKS_UTF8 =
      "UTF-8".equals(System.getProperty("sun.jnu.encoding"));
  private static final int ESCAPE = 0xDC00;
  private static final char REPLACEMENT = 0xFFFD;

  /** The order of the walk and of the manifest. */
  public static final Comparator<String> PATH_ORDER = Names::compare;

  private Names() {}

  /** Replaces a leading {@code ~/}. No shell reads a job file, and none expands --out=~/path. */
  public static String withHome(String path) {
    String home = path.startsWith("~/") ? System.getenv("HOME") : null;
    return home == null ? path : home.concat(path.substring(1));
  }

  /** Compares names by their bytes, as object stores do. */
  public static int compare(String one, String other) {
    // Most comparisons of a merge are between equal names, and equals() is the fastest test.
    if (one.equals(other)) {
      return 0;
    }
    int shared = Math.min(one.length(), other.length());
    for (int i = 0; i < shared; i++) {
      char mine = one.charAt(i);
      char theirs = other.charAt(i);
      if (mine != theirs) {
        // UTF-16 and UTF-8 agree on the order of all characters but surrogates.
        return Character.isSurrogate(mine) || Character.isSurrogate(theirs)
            ? compareBytes(one, other, i)
            : mine - theirs;
      }
    }
    return one.length() - other.length();
  }

  /** Compares names that first differ at this index, and encodes no more of them than it must. */
  private static int compareBytes(String one, String other, int index) {
    int from = index > 0 && Character.isHighSurrogate(one.charAt(index - 1)) ? index - 1 : index;
    byte[] mine = bytes(Character.toString(one.codePointAt(from)));
    byte[] theirs = bytes(Character.toString(other.codePointAt(from)));
    // A byte that is not UTF-8 may be the byte that the other character starts with.
    return mine[0] != theirs[0]
        ? Byte.compareUnsigned(mine[0], theirs[0])
        : Arrays.compareUnsigned(bytes(one.substring(from)), bytes(other.substring(from)));
  }

  /** Returns {@link #PATH_ORDER}, or a faster order that sorts these names in the same way. */
  public static Comparator<String> orderFor(List<String> names) {
    for (String name : names) {
      if (hasSurrogate(name)) {
        return PATH_ORDER;
      }
    }
    return Comparator.naturalOrder();
  }

  /** The last part of a path. */
  public static String last(Path path) {
    String name = String.valueOf(path.getFileName());
    return isExact(name) ? name : name(throughUri(path));
  }

  /** The whole of an absolute path. */
  public static String whole(Path path) {
    String name = path.toString();
    return isExact(name) ? name : throughUri(path);
  }

  /** The name of {@code path} under its ancestor {@code folder}. */
  public static String under(Path folder, Path path) {
    String rest = whole(path.toAbsolutePath()).substring(whole(folder.toAbsolutePath()).length());
    return rest.startsWith("/") ? rest.substring(1) : rest;
  }

  public static Path resolve(Path folder, String name) {
    if (isExact(name)) {
      return folder.resolve(name);
    }
    StringBuilder uri = new StringBuilder(folder.toUri().getScheme()).append("://");
    String absolute = name.startsWith("/") ? name : whole(folder.toAbsolutePath()) + "/" + name;
    for (byte each : bytes(absolute)) {
      uri.append(each == '/' ? "/" : "%" + HexFormat.of().toHexDigits(each));
    }
    return folder.getFileSystem().provider().getPath(URI.create(uri.toString()));
  }

  /** The path with exactly this name's bytes. It is relative if the name is. */
  public static Path path(String name) {
    if (name.isEmpty()) {
      return Path.of("");
    }
    boolean absolute = name.startsWith("/");
    Path rooted = resolve(Path.of("/"), absolute ? name : "/".concat(name));
    return absolute ? rooted : rooted.subpath(0, rooted.getNameCount());
  }

  public static byte[] bytes(String name) {
    // A lone surrogate is encoded as a question mark, which few names have.
    byte[] plain = name.getBytes(UTF_8);
    if (!holds(plain, (byte) '?') || !hasSurrogate(name)) {
      return plain;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int point : name.codePoints().toArray()) {
      if (point >= ESCAPE + 0x80 && point <= ESCAPE + 0xFF) {
        bytes.write(point - ESCAPE);
      } else {
        bytes.writeBytes(Character.toString(point).getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  public static String decode(byte[] bytes) {
    return decode(bytes, 0, bytes.length);
  }

  public static String decode(byte[] bytes, int from, int length) {
    String plain = new String(bytes, from, length, UTF_8);
    if (plain.indexOf(REPLACEMENT) < 0) {
      return plain;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes, from, length);
    CharBuffer out = CharBuffer.allocate(length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (ESCAPE + Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  /** "a" for "a/b.tar.gz", and "" at the top. */
  public static String folder(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  /** "b.tar.gz" for "a/b.tar.gz". */
  public static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** "b.tar" for "a/b.tar.gz". */
  public static String stem(String path) {
    String name = name(path);
    int dot = name.lastIndexOf('.');
    return dot > 0 ? name.substring(0, dot) : name;
  }

  /** "gz" for "a/b.tar.gz". */
  public static String extension(String path) {
    int dot = path.lastIndexOf('.');
    return dot > path.lastIndexOf('/') + 1 ? path.substring(dot + 1) : "";
  }

  public static String join(String folder, String name) {
    return folder.isEmpty() ? name : folder + "/" + name;
  }

  /** Whether {@code path} is {@code folder} or lies under it. */
  public static boolean isWithin(String path, String folder) {
    return path.startsWith(folder)
        && (path.length() == folder.length() || path.charAt(folder.length()) == '/');
  }

  /** Whether {@code path} is one of the folders or lies under one. A set of any size is quick. */
  public static boolean isWithinAny(String path, Collection<String> folders) {
    for (String each = path; !each.isEmpty(); each = folder(each)) {
      if (folders.contains(each)) {
        return true;
      }
    }
    return false;
  }

  /** A relative path without "." or empty parts, and with ".." at its start alone. */
  public static String normalize(String path) {
    String relative = path.startsWith("/") ? path.substring(1) : path;
    if (!hasEmptyOrDotPart(relative)) {
      return relative;
    }
    List<String> parts = new ArrayList<>();
    for (String part : path.split("/", -1)) {
      if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
        parts.removeLast();
      } else if (!part.isEmpty() && !part.equals(".")) {
        parts.add(part);
      }
    }
    return String.join("/", parts);
  }

  /** Normalizes accents, which may be stored in two ways that look alike. */
  public static String composed(String name) {
    return isAscii(name) ? name : Normalizer.normalize(name, Normalizer.Form.NFC);
  }

  /** Normalizes accents and case, as a disk that ignores case does. */
  public static String folded(String name) {
    return composed(name).toLowerCase(Locale.ROOT);
  }

  /** Whether a part of the path is empty, or starts with a dot. */
  private static boolean hasEmptyOrDotPart(String path) {
    char before = '/';
    for (int i = 0; i < path.length(); i++) {
      char each = path.charAt(i);
      if (before == '/' && (each == '/' || each == '.')) {
        return true;
      }
      before = each;
    }
    return before == '/';
  }

  private static String throughUri(Path path) {
    String raw = new String(path.toUri().getRawPath().getBytes(UTF_8), ISO_8859_1);
    int end = raw.length() > 1 && raw.endsWith("/") ? raw.length() - 1 : raw.length();
    // The decoder is for forms, where a plus is a space. Latin-1 gives each byte one character.
    byte[] bytes =
        URLDecoder.decode(raw.substring(0, end).replace("+", "%2B"), ISO_8859_1)
            .getBytes(ISO_8859_1);
    return decode(bytes);
  }

  private static boolean isExact(String name) {
    return isAscii(name)
        || (JVM_SPEAKS_UTF8 && name.indexOf(REPLACEMENT) < 0 && !hasSurrogate(name));
  }

  public static boolean isAscii(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (name.charAt(i) > 0x7F) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether a name stands at this place. Before it is compiled, the JDK's comparison takes longer.
   */
  public static boolean hasAt(byte[] bytes, int from, byte[] name) {
    for (int i = name.length - 1; i >= 0; i--) {
      if (bytes[from + i] != name[i]) {
        return false;
      }
    }
    return true;
  }

  private static boolean holds(byte[] bytes, byte wanted) {
    for (byte each : bytes) {
      if (each == wanted) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasSurrogate(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (Character.isSurrogate(name.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  /** A path without the extension of its last part. The names of its sidecars start so. */
  public static String withoutExtension(String path) {
    int dot = path.lastIndexOf('.');
    return dot > path.lastIndexOf('/') + 1 ? path.substring(0, dot) : path;
  }
}
