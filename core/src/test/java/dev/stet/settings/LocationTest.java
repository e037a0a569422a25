package dev.stet.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocationTest {
  @ParameterizedTest
  @CsvSource({
    "s3://maps, '', s3://maps",
    "s3://maps/, '', s3://maps",
    "s3://maps/in//north/, in/north, s3://maps/in/north",
    "s3://maps/caf\u00e9, caf\u00e9, s3://maps/caf\u00e9"
  })
  void aBucketHasOneSpelling(String written, String prefix, String text) {
    Location location = Location.of(ValueParser.folder(written));

    assertThat(location).isEqualTo(new Location.Bucket("maps", prefix));
    assertThat(location.text()).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"data", "/s3:/data", "./s3:", "s3://maps/in", "s3://maps/caf\udce9"})
  void thePathsOfALocationAreThoseOfThePathThatWasGiven(String written) {
    Path given = ValueParser.folder(written);
    Location location = Location.of(given);

    assertThat(location.path()).isEqualTo(given);
    assertThat(location.resolveIn(Path.of("/job"))).isEqualTo(Path.of("/job").resolve(given));
    assertThat(location instanceof Location.Bucket).isEqualTo(written.startsWith("s3://"));
  }
}
