package dev.stet.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
  /** Bytes that start, continue and break sequences of each length, and some ASCII. */
  private static final int[] BYTES = {'/', 'a', 0x80, 0x9F, 0xA9, 0xC3, 0xED, 0xEF, 0xF0, 0xFF};

  private static final List<String> WHOLE =
      List.of("", "\u00e9", "\uD7FF", "\uFF21", "\uD83D\uDE00", "\uD83D\uDC80");

  @Test
  void namesCompareAsTheirBytesDo() {
    List<String> names = new ArrayList<>(WHOLE);
    for (int first : BYTES) {
      for (int second : BYTES) {
        String start = Names.decode(new byte[] {(byte) first, (byte) second}, 0, 2);
        WHOLE.forEach(whole -> names.addAll(List.of(start + whole, whole + start)));
      }
    }
    Comparator<String> byBytes = Comparator.comparing(Names::bytes, Arrays::compareUnsigned);
    for (String one : names) {
      assertThat(names)
          .allMatch(
              other ->
                  Integer.signum(Names.compare(one, other))
                          == Integer.signum(byBytes.compare(one, other))
                      && Integer.signum(Names.orderFor(List.of(one, other)).compare(one, other))
                          == Integer.signum(byBytes.compare(one, other)));
    }
  }

  @Test
  void aPathKeepsThePlusAndPercentSignsBesideBytesThatAreNotUtf8() {
    String name = "a+b %2B%\u00e9\uDCE9";
    Path path = Names.resolve(Path.of("/folder"), name);

    assertThat(Names.last(path)).isEqualTo(name);
    assertThat(Names.whole(path)).isEqualTo("/folder/" + name);
  }

  @ParameterizedTest
  @CsvSource({
    "a/b.c,a/b.c",
    "a/.b,a/.b",
    "a//b,a/b",
    "/a,a",
    "//a,a",
    "/../a,../a",
    "/,''",
    "a/,a",
    "./a,a",
    "a/./b,a/b",
    "a/../b,b",
    "../a,../a",
    "a/..,''",
    "'',''"
  })
  void aNormalPathHasNoEmptyOrDotParts(String path, String normal) {
    assertThat(Names.normalize(path)).isEqualTo(normal);
  }
}
