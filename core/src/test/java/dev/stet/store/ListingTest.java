package dev.stet.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ListingTest {
  private static final List<String> STARTS =
      List.of("a/", "a", "caf\udce9/", "\uffee", "\ud83d\ude00", "long/" + "x".repeat(300));

  @Test
  void manyPagesOfFilesComeBackWholeInByteOrderAndTheLastOfANameStays() {
    Random random = new Random(1);
    Listing listing = new Listing();
    Map<String, ListedFile> expected = new TreeMap<>(Names.PATH_ORDER);
    for (int n = 0; n < 10_000; n++) {
      ListedFile file =
          new ListedFile(
              STARTS.get(random.nextInt(STARTS.size())) + random.nextInt(2000),
              n - 1,
              random.nextLong(),
              n % 3 == 0 ? null : new Digest(random.nextLong(), n, -n, random.nextLong()),
              n % 2 == 0 ? "" : "tag " + n);
      listing.add(file);
      expected.put(file.name(), file);
    }

    listing.sort();

    assertThat(IntStream.range(0, listing.size()).mapToObj(listing::get).toList())
        .isEqualTo(new ArrayList<>(expected.values()));
  }

  @Test
  void aNameThatComesTwiceInARowIsListedOnce() {
    Listing listing = new Listing();
    listing.add(new ListedFile("a", 1, 0, null, ""));
    listing.add(new ListedFile("a", 2, 0, null, ""));

    assertThat(listing.sort().size()).isEqualTo(1);
    assertThat(listing.get(0).size()).isEqualTo(2);
  }
}
