package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.StetException;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrictLinesTest extends JobTest {
  private static final String CODE = "PATH[$(touch ran)] 'q' \"d\" \\n * `touch ran`";

  @BeforeEach
  void fill() throws IOException {
    job.write("data/a.txt", "input");
  }

  @ParameterizedTest
  @ValueSource(strings = {"false | cat", "false; true", "echo $NOT_SET", "x=$(false; true)"})
  void aLineFailsWithAnyOfItsParts(String part) throws IOException {
    assertThat(job.shell("cp {in} {out}; " + part).apply().failed()).isEqualTo(1);
    assertThat(job.tree("output")).isEmpty();
    assertThat(job.with(settings -> settings.strict(false)).apply().processed()).isEqualTo(1);
  }

  @Test
  void everyLineOfTheJobIsStrict() throws IOException {
    String line = "false | true";
    assertThat(job.with(settings -> settings.validate(line)).apply().failed()).isEqualTo(1);
    assertThat(job.with(settings -> settings.after(line)).apply().problems()).hasSize(1);
    job.write("data/b.txt", "input");
    job.apply();
    job.delete("data/a.txt");
    assertThat(job.with(settings -> settings.undo(line)).apply().failed()).isEqualTo(1);
    assertThat(job.set(settings -> settings.probe(line)).refusal()).hasMessageContaining("probe");
  }

  @Test
  void turningItOnRedoesWhatMayHideAFailure() {
    job.with(settings -> settings.strict(false)).apply();
    assertThat(job.stet().why(job.at("data/a.txt")).recipeChanges())
        .singleElement()
        .satisfies(change -> assertThat(change.part()).isEqualTo("strict"))
        .satisfies(change -> assertThat(change.recorded()).contains("false"));
  }

  @Test
  void aJobWithoutBashIsRefused() {
    StetException refusal =
        job.shell("true").set(settings -> settings.env("PATH", "/nowhere")).refusal();
    assertThat(refusal).hasMessageContainingAll("strict", "no bash");
    assertThat(refusal.kind()).isEqualTo(StetException.Kind.INVALID_JOB);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "yes | head -n 1",
        "yes | cat | cat |\n head -n 1; true",
        "x=$(yes | head -n 1); echo $x",
        "echo `yes | head -n 1`",
        "if yes | grep -q y; then echo y; else echo n; fi",
        "yes | grep -q y && echo y || echo n",
        "! yes | grep -q y || echo y",
        "while :; do echo y; done | head -n 1",
        "for x in 1; do yes | cat; done 2>&1 | head -n 1",
        "{ true; yes; } |& head -n 1",
        "(yes) | (cat | head -n 1)",
        "if true; then if true; then yes; fi fi | head -n 1",
        "f() { yes | head -n 1; }; f",
        "function f { yes | head -n 1; }; f | cat",
        "case {stem} in b|a) yes | cat;; (c|d) true;; *) false;; esac | head -n 1",
        "echo $(case a in a|b) yes | head -n 1;; esac)",
        "[[ a =~ ^(a|b)$ && ( a == a || b ) ]] && yes | head -n 1",
        "< /dev/null A=1 \\\n yes | head -n 1 # a | b",
        "cat <<E | head -n 1\ny\na | b\nE",
        "head -n 1 <(yes | cat)",
        "head -n 1 <(yes)",
        "head -n 1 <(while :; do echo y; done)",
        "cat <(grep n {in} | grep y || true) <() <((echo y)) | cat",
        "echo `cat <(cat <(echo y # a comment\n))`",
        "echo y done fi '|' >| /dev/stdout | cut -c 1",
        "for (( i = 0; i < 1; i++ )) do yes; done | head -n 1",
        "a=(y n); echo $a | cat"
      })
  void aCommandThatSigpipeEndsHasNotFailed(String line) throws IOException {
    job.shell(line).set(settings -> settings.stdout(true));
    assertThat(job.apply().ok()).as("%s", job.items).isTrue();
    assertThat(job.read("output/a.txt")).isEqualTo("y\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{ false; echo; } | cat",
        "f() { false; echo; }; f | cat",
        "yes | (exit 141)",
        "yes | false"
      })
  void anyOtherFailureInAPipelineStillCounts(String line) {
    assertThat(job.shell(line).set(settings -> settings.stdout(true)).apply().failed()).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sort <(gzip -d < {in})",
        "cat <(echo a) <(false; echo b); echo more",
        "cat <(exec false)",
        "cat <(cat <(false)) | cat",
        "while read -r line; do echo $line; done < <(echo a; false)",
        "echo \"$(cat <(false))\"",
        "if cmp <(false) <(false); then echo same; fi",
        "exec cat <(false)",
        "tee >(cat > /dev/null; false) < {in}"
      })
  void aFailureInAProcessSubstitutionFailsTheLine(String line) {
    assertThat(job.shell(line).set(settings -> settings.stdout(true)).apply().failed()).isOne();
    assertThat(job.at("output/a.txt")).doesNotExist();
  }

  @Test
  void aProcessThatTheLineWritesToIsWaitedFor() throws IOException {
    String line = "touch {out}; cat {in} > >(sleep 0.1; cat > {out})";
    assertThat(job.shell(line + "; false; true").apply().failed()).isEqualTo(1);
    job.shell(line).apply();
    assertThat(job.read("output/a.txt")).isEqualTo("input");
  }

  @Test
  void bashTakesNoCodeFromTheEnvironment() throws IOException {
    job.write(".bashrc", "touch ran");
    job.shell("cp {in} {out}")
        .set(settings -> settings.env("BASH_ENV", "./.bashrc").env("SHELLOPTS", "noexec"))
        .set(settings -> settings.env("HOME", job.root.toString()).env("SSH_CLIENT", "x"))
        .set(settings -> settings.env("SHLVL", "0"));
    assertThat(job.apply().processed()).isEqualTo(1);
    assertThat(job.at("ran")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo {name}",
        "echo $'{name}'",
        "x=$'\\'{name}\\t'; x=${x#?}; echo \"${x%?}\"",
        "cat <<< {name}",
        "read -r x <<< 'y'\necho {name}",
        "cat <(echo {name})",
        "a=({name}); printf '%s\\n' \"$a\"",
        "[[ {name} == {name} && {name} =~ {name} ]]; echo {name}",
        "[ -n {name} ]; echo \"${unset:-{name}}\""
      })
  void aPlaceholderStaysDataInTheSyntaxOfBash(String line) throws IOException {
    job.delete("data/a.txt");
    job.write("data/" + CODE, "input");
    job.shell(line).set(settings -> settings.stdout(true)).apply();
    assertThat(job.tree("output")).containsEntry(CODE, CODE + "\n");
    assertThat(job.at("ran")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(( {stem} > 1 ))",
        "for (( i = 0; i < {stem}; i++ )); do :; done",
        "echo $[ {stem} ]",
        "[[ {stem} -gt 1 ]]",
        "[[ 1 -eq \"{stem}\" ]]",
        "[[ -v {stem} ]]",
        "printf -v {stem} x",
        "let x={stem}",
        "declare -i x={stem}",
        "a[{stem}]=1",
        "a=([{stem}]=1)",
        "echo \"${a[{stem}]}\"",
        "echo ${PATH:1:{stem}}"
      })
  void aPlaceholderThatBashWouldEvaluateIsRefused(String line) {
    assertThat(job.shell(line).refusal()).hasMessageContaining("could run a file's name as code");
  }

  @ParameterizedTest
  @ValueSource(strings = {"(( n ))", "[[ $n -gt 1 ]]", "echo $(( n ))", "echo ${PATH:n}"})
  void aNameThatCouldReachArithmeticThroughAVariableFailsAlone(String use) throws IOException {
    job.delete("data/a.txt");
    job.write("data/7.txt", "input");
    job.write("data/PATH[$(touch ran)].txt", "input");
    assertThat(job.shell("n={stem}; " + use + "; cp {in} {out}").apply().processed()).isEqualTo(1);
    assertThat(job.failure().error()).contains("arithmetic");
    assertThat(job.at("ran")).doesNotExist();
  }

  @Test
  void filesThatTheSyntaxOfBashNamesAreTracked() throws IOException {
    for (String name : new String[] {"filter", "table", "later", "log"}) {
      job.write(name, "x");
    }
    job.shell(
        "tee >(./filter) < <(cat table) <<< x &> log\n[[ $(wc -l < {in}) -gt 1 ]] || ./later");
    assertThat(job.stet().plan().tracked()).containsOnly("./filter", "table", "./later");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ls nothing | cat", "ls nothing; true", "ls nothing\ntrue", ": $(ls no)"})
  void withoutStrictAFailureThatMayBeHiddenGetsOneWarning(String line) throws IOException {
    job.fill(8, "input");
    job.shell(line).set(settings -> settings.strict(false).stdout(true).jobs(3)).apply();
    assertThat(job.warnings).singleElement().asString().contains("strict = true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo 'a; b | c' >&2;\n", "true && echo a >&2", "echo a | cat; true"})
  void aLineThatCanHideNothingOrSaysNothingGetsNone(String line) {
    job.shell(line).set(settings -> settings.strict(false).stdout(true));
    assertThat(job.apply().processed()).isEqualTo(1);
    assertThat(job.warnings).isEmpty();
  }
}
