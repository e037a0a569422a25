package dev.stet.cli.flags;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.JobKey;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class ArgumentsTest {
  private static final OptionSpec.Builder YES = Flags.plain("", "--yes", "-y");
  private static final OptionSpec.Builder FILE = Flags.valued("", "FILE", "--file", "-f");
  private static final OptionSpec.Builder PLAIN = Flags.optional("", "BITS", "512", "--plain");
  private static final List<JobKey> KEYS =
      List.of(
          new JobKey("jobs", List.of("--jobs", "-j"), "N", ""),
          new JobKey("stdout", List.of("--stdout"), "", ""));

  private static Arguments parse(String line) {
    return parse(line, "0..2", KEYS);
  }

  private static Arguments parse(String line, String operands, List<JobKey> keys) {
    CommandSpec spec =
        Flags.command("", "", "", "", YES, FILE, PLAIN).addPositional(Flags.operands(operands));
    return Arguments.parse(spec.name("try"), keys, List.of(line.split(" ")));
  }

  private static Map<String, List<String>> values(String line) {
    Arguments arguments = parse(line);
    Map<String, List<String>> values = new TreeMap<>(arguments.overrides());
    Stream.of(YES, FILE, PLAIN)
        .filter(arguments::has)
        .forEach(flag -> values.put(flag.names()[0].substring(2), arguments.all(flag)));
    return values;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '´',
      textBlock =
          """
          -j4                     ¦ {jobs=[4]}
          -j=4                    ¦ {jobs=[4]}
          -j 4                    ¦ {jobs=[4]}
          -yj 4                   ¦ {jobs=[4], yes=[true]}
          --jobs=                 ¦ {jobs=[]}
          --jobs=a=b              ¦ {jobs=[a=b]}
          --jobs @file            ¦ {jobs=[@file]}
          --jobs "q"              ¦ {jobs=["q"]}
          --jobs ${x},y           ¦ {jobs=[${x},y]}
          --jobs -1               ¦ {jobs=[-1]}
          --jobs --no-stdout      ¦ {jobs=[--no-stdout]}
          --stdout=no             ¦ {stdout=[no]}
          --no-stdout --stdout    ¦ {stdout=[false, true]}
          --plain --plain=128     ¦ {plain=[512, 128]}
          -f a --file a           ¦ {file=[a, a]}
          """)
  void everySpellingGivesItsValuesUnchanged(String line, String values) {
    assertThat(values(line)).hasToString(values);
    assertThat(parse(line).operands()).isEmpty();
  }

  @Test
  void anOperandIsTakenAsItIs() {
    assertThat(parse("- --plain @x").operands()).containsExactly("-", "@x");
    assertThat(parse("a -y b").operands()).containsExactly("a", "b");
  }

  @Test
  void aFlagWithOneValueRefusesASecond() {
    assertThatThrownBy(() -> parse("-f a --file=b"))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("--file takes one value, but has two: a and b");
  }

  @Test
  void shortFlagsMayBeJoinedAndValuesKeepTheirOrder() {
    Arguments arguments = parse("--jobs 2 -yj4");
    assertThat(arguments.has(YES)).isTrue();
    assertThat(arguments.overrides().get("jobs")).containsExactly("2", "4");
    assertThat(parse("--plain=8 --plain").value(PLAIN)).contains("512");
    assertThat(values("-j16").get("jobs")).containsExactly("16");
  }

  @Test
  void aValueMayLookLikeAFlag() {
    assertThat(values("--jobs=--stdout=x").get("jobs")).containsExactly("--stdout=x");
    assertThat(values("-yy --jobs=--yes").get("jobs")).containsExactly("--yes");
    assertThat(values("--jobs -yesterday").get("jobs")).containsExactly("-yesterday");
    assertThatThrownBy(() -> parse("--jobs --yes")).hasMessageContaining("write --jobs=--yes");
  }

  @Test
  void withoutAJobWhatFollowsTwoDashesIsAnOperand() {
    assertThat(parse("-- -y", "0..1", List.of()).operands()).containsExactly("-y");
    assertThatThrownBy(() -> parse("a -- b", "0..1", List.of()))
        .hasMessageContaining("\"b\" was not expected");
  }

  @Test
  void aToggleNeverTakesTheNextWordAndCanBeTurnedOff() {
    assertThat(parse("--stdout false").operands()).containsExactly("false");
    assertThat(values("--stdout --no-stdout").get("stdout")).endsWith("false");
  }

  @Test
  void whatFollowsTwoDashesIsLeftAlone() {
    assertThat(parse("-- grep --yes -- @x").program()).containsExactly("grep", "--yes", "--", "@x");
  }

  @Test
  void aMistakeSaysWhatToTypeInstead() {
    assertThatThrownBy(() -> parse("--jbos=4")).hasMessageContaining("Did you mean --jobs?");
    assertThatThrownBy(() -> parse("a b c")).hasMessageContaining("\"c\"", "after --");
    assertThatThrownBy(() -> parse("--jobs")).hasMessageContaining("--jobs needs a value");
    assertThatThrownBy(() -> parse("--yes=1")).hasMessageContaining("--yes takes no value");
    assertThatThrownBy(() -> parse("--no-stdout=1")).hasMessageContaining("takes no value");
  }
}
