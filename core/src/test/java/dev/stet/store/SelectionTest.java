package dev.stet.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      *.gpkg        | a/b/c.gpkg      | true
      *.gpkg        | A.GPKG          | true
      *.GPKG        | a.gpkg          | false
      *.gpkg        | .a.gpkg         | false
      *.gpkg        | .git/a.gpkg     | false
      .*.gpkg       | a/.b.gpkg       | true
      .cache/*.tif  | .cache/a.tif    | true
      a/*.tif       | a/b/c.tif       | false
      a/*.tif       | b/a/c.tif       | false
      ./*.tif       | a/c.tif         | false
      a/**/*.tif    | a/c.tif         | true
      a/**          | a/b/c           | true
      *.{tif,jp2}   | a.jp2           | true
      {a,b{c,d}}.x  | bd.x            | true
      f[0-4]?.txt   | f3x.txt         | true
      f[!0-4].txt   | f3.txt          | false
      a[1].txt      | a[1].txt        | true
      a\\*          | ab              | false
      Zürich*       | Zu\u0308rich.x  | true
      *.gdb         | a.gdb/b.gdb     | false
      tiles/        | x/tiles         | true
      *             | a/_SUCCESS      | false
      *             | a/NO_SUCCESS    | true
      */_SUCCESS    | a/_SUCCESS      | true
      *             | a_$folder$      | false
      """)
  void includeSelects(String glob, String path, boolean selected) {
    assertThat(new Selection(List.of(glob), List.of(), List.of()).selects(path))
        .isEqualTo(selected);
  }

  @Test
  void anExcludedFolderTakesAllUnderItOut() {
    Selection selection = new Selection(List.of(), List.of("tmp", "old/**", "*.bak"), List.of());
    assertThat(Stream.of("a/tmp/b", "old/x/y", "a.BAK", "a/old/b").filter(selection::selects))
        .containsExactly("a/old/b");
  }

  @Test
  @Timeout(10)
  void manyWildcardsDoNotBacktrackForEver() {
    Selection selection =
        new Selection(List.of("**/".repeat(30) + "*a".repeat(50) + "b"), List.of(), List.of());
    assertThat(selection.selects("a/".repeat(60) + "a".repeat(200))).isFalse();
  }
}
