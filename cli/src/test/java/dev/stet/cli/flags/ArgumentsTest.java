package dev.stet.cli.flags;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ArgumentsTest {
  private static final Flag YES = Flag.plain("yes", "").or("-y");
  private static final Flag JOBS = Flag.valued("jobs", "N", "").or("-j");
  private static final Flag STDOUT = Flag.toggle("stdout", "");
  private static final Syntax SYNTAX =
      new Syntax("try", "", "", 2, "", "", List.of(YES), List.of(JOBS, STDOUT));

  private static Arguments parse(String line) {
    return Arguments.parse(SYNTAX, List.of(line.split(" ")));
  }

  @Test
  void theQuickPathAgreesWithPicocliOnEveryLineThatItAccepts() {
    List<String> words =
        List.of(
            "--yes",
            "-y",
            "--yes=1",
            "--jobs",
            "-j",
            "-j4",
            "-j=4",
            "--jobs=4",
            "--jobs=",
            "--jobs=a=b",
            "--jobs=--yes",
            "-y4",
            "--stdout",
            "--no-stdout",
            "--stdout=no",
            "4",
            "-",
            "",
            "@file",
            "a,b",
            "\"q\"",
            "${x}",
            "-1",
            "--what");
    Random random = new Random(1);
    int accepted = 0;
    for (int n = 0; n < 3000; n++) {
      List<String> typed =
          random.ints(random.nextInt(5), 0, words.size()).mapToObj(words::get).toList();
      List<String> line;
      try {
        line = Arguments.spelledOut(SYNTAX, typed);
      } catch (UsageException e) {
        assertThat(e).hasMessageStartingWith("--jobs needs a value");
        continue;
      }
      Arguments quick = Arguments.parsePlain(SYNTAX, line, List.of());
      if (quick != null) {
        accepted++;
        assertThat(quick).as("%s", typed).isEqualTo(Picocli.parse(SYNTAX, line, List.of()));
      }
    }
    assertThat(accepted).isGreaterThan(1000);
  }

  @Test
  void shortFlagsMayBeJoinedAndTheLastValueWins() {
    Arguments arguments = parse("--jobs 2 -yj4");
    assertThat(arguments.has(YES)).isTrue();
    assertThat(arguments.value(JOBS)).contains("4");
    assertThat(parse("-j16").value(JOBS)).contains("16");
  }

  @Test
  void aValueMayLookLikeAFlag() {
    assertThat(parse("--jobs=--stdout=x").value(JOBS)).contains("--stdout=x");
    assertThat(parse("-yy --jobs=--yes").value(JOBS)).contains("--yes");
    assertThat(parse("--jobs -yesterday").value(JOBS)).contains("-yesterday");
    assertThatThrownBy(() -> parse("--jobs --yes")).hasMessageContaining("write --jobs=--yes");
  }

  @Test
  void aCommandsOwnFlagIsNoSetting() {
    assertThat(parse("-j4").setting(JOBS)).containsExactly("4");
    assertThat(parse("--yes").setting(Flag.valued("yes", "TEXT", ""))).isEmpty();
  }

  @Test
  void withoutAJobWhatFollowsTwoDashesIsAnOperand() {
    Syntax jobless = new Syntax("try", "", "", 1, "", "", List.of(YES), List.of());
    assertThat(Arguments.parse(jobless, List.of("--", "-y")).operands()).containsExactly("-y");
    assertThatThrownBy(() -> Arguments.parse(jobless, List.of("a", "--", "b")))
        .hasMessageContaining("\"b\" was not expected");
  }

  @Test
  void aToggleNeverTakesTheNextWordAndCanBeTurnedOff() {
    assertThat(parse("--stdout false").operands()).containsExactly("false");
    assertThat(parse("--stdout --no-stdout").value(STDOUT)).contains("false");
  }

  @Test
  void whatFollowsTwoDashesIsLeftAlone() {
    assertThat(parse("-- grep --yes -- @x").rest()).containsExactly("grep", "--yes", "--", "@x");
  }

  @Test
  void aMistakeSaysWhatToTypeInstead() {
    assertThatThrownBy(() -> parse("--jbos=4")).hasMessageContaining("Did you mean --jobs?");
    assertThatThrownBy(() -> parse("a b c")).hasMessageContaining("\"c\"", "after --");
    assertThatThrownBy(() -> parse("--jobs")).hasMessageContaining("--jobs");
  }
}
