package dev.stet.files;

import dev.stet.job.StetException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/** Spells out the alternatives of a glob such as {@code *.{tif,jp2}}. */
final class Braces {
  private static final int MOST = 1024;
  private static final int DEEPEST = 100;

  private Braces() {}

  static List<String> expand(String setting, String glob) {
    List<String> done = new ArrayList<>();
    Deque<String> open = new ArrayDeque<>(List.of(glob));
    while (!open.isEmpty()) {
      String next = open.pop();
      List<String> alternatives = expandOne(setting, next);
      if (alternatives.isEmpty()) {
        done.add(next);
      }
      open.addAll(alternatives);
      if (done.size() + open.size() > MOST) {
        throw StetException.invalid(
            setting, glob + " has more than " + MOST + " alternatives. Use a wildcard.");
      }
    }
    return done;
  }

  /** Expands the first pair of braces to close that holds a comma. Empty if there is none. */
  private static List<String> expandOne(String setting, String glob) {
    Deque<List<Integer>> groups = new ArrayDeque<>();
    for (int i = 0; i < glob.length(); i += glob.charAt(i) == '\\' ? 2 : 1) {
      char each = glob.charAt(i);
      if (each == '{') {
        groups.push(new ArrayList<>(List.of(i)));
        if (groups.size() > DEEPEST) {
          throw StetException.invalid(
              setting, "its braces are nested more than " + DEEPEST + " deep. List several globs.");
        }
      } else if (each == ',' && !groups.isEmpty()) {
        groups.getFirst().add(i);
      } else if (each == '}' && !groups.isEmpty()) {
        List<Integer> cuts = groups.pop();
        cuts.add(i);
        if (cuts.size() > 2) {
          return IntStream.range(1, cuts.size())
              .mapToObj(
                  n ->
                      glob.substring(0, cuts.getFirst())
                          + glob.substring(cuts.get(n - 1) + 1, cuts.get(n))
                          + glob.substring(cuts.getLast() + 1))
              .toList();
        }
      }
    }
    return List.of();
  }
}
