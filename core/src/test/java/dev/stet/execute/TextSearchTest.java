package dev.stet.execute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextSearchTest {
  private static final List<String> TEXTS =
      List.of("/srv/maps", "/item-4760977888931891862", "/données");

  private static TextSearch search(List<String> texts, String content) throws IOException {
    byte[] bytes = content.getBytes(UTF_8);
    TextSearch search = new TextSearch(texts);
    search.search(new ByteArrayInputStream(bytes), bytes.length);
    return search;
  }

  @Test
  void findsATextAtEveryPlaceAroundTheStartAndTheEndsOfChunks() throws IOException {
    for (String text : TEXTS) {
      for (int around : new int[] {60, TextSearch.CHUNK_BYTES, 2 * TextSearch.CHUNK_BYTES}) {
        for (int before = around - 60; before < around + 60; before++) {
          TextSearch search = search(TEXTS, "x".repeat(before) + text);
          assertThat(TEXTS.stream().filter(each -> search.foundAny(List.of(each))))
              .as("after %d bytes", before)
              .containsExactly(text);
        }
      }
    }
  }

  @Test
  void agreesWithAPlainSearchOnTextsThatNearlyMatch() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      List<String> texts = List.of(text(random, 2, 7), text(random, 2, 7), text(random, 5, 9));
      String content = text(random, 0, 80);
      TextSearch search = search(texts, content);
      for (String text : texts) {
        assertThat(search.foundAny(List.of(text)))
            .as("%s in %s", text, content)
            .isEqualTo(content.contains(text));
      }
    }
  }

  @Test
  void theTargetOfALinkCountsOnlyAtItsStart() {
    TextSearch search = new TextSearch(TEXTS);
    search.searchStart("../srv/maps/a");
    search.searchStart("/srv");
    assertThat(search.foundAny(TEXTS)).isFalse();
    search.searchStart("/srv/maps/a");
    assertThat(search.foundAny(TEXTS)).isTrue();
  }

  private static String text(Random random, int shortest, int longest) {
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(shortest, longest), 0, 3).forEach(i -> text.append("/aé".charAt(i)));
    return text.toString();
  }
}
