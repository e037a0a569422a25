package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** What only whole processes show of a trace. */
class TracingIT extends InProject {
  @Test
  void whereAFilterForbidsTracingTheRunSaysSoAndGoesOn() throws Exception {
    Outside.need("cc");
    write(
        "deny.c",
        """
        #include <errno.h>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int count, char **words) {
          struct sock_filter code[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_seccomp, 0, 1),
            BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
            BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
          struct sock_fprog filter = {4, code};
          return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, 2, &filter) || execvp(words[1], words + 1);
        }
        """);
    fill(1, "input");
    write("subs/f00.srt", "one");
    write("stet.toml", JOB + "trace = true\ndepends = ['subs/{stem}.srt']\n");
    assertThat(ok("cc deny.c -o deny; ./deny stet apply --json").counts("processed", 1).err())
        .contains("without a trace", "refuses a seccomp filter");
    assertThat(ok("stet lineage").entry("f00.txt"))
        .containsEntry("trace", "untraced")
        .containsEntry("reads", List.of("subs/f00.srt"));
    assertThat(ok("stet apply --json").counts("todo", 0).err()).contains("without a whole trace");
    assertThat(ok("stet apply --no-trace").err()).isEmpty();
  }

  @Test
  void aStetInsideAStetRunsAndTheOuterOneSeesWhatItsCommandsRead() throws Exception {
    fill(1, "input");
    write("inner/data/x", "x");
    write("inner/table", "one");
    write("inner/run.sh", "cat table");
    write("inner/stet.toml", "src = 'data'\nshell = 'sh run.sh > ../made'\ntrace = true\n");
    write(
        "stet.toml", "src = 'data'\nout = 'output'\ntrace = true\nshell = 'sh outer.sh > {out}'\n");
    write("outer.sh", "stet apply -f inner --force >&2 && cat made");
    ok("stet apply; echo two > inner/table; stet apply --json > second");
    assertThat(read("output/f00.txt")).isEqualTo("two\n");
  }

  @Test
  void aKillOfStetEndsATracedCommand() throws Exception {
    fill(1, "WAIT");
    startWaiting("apply --trace").destroyForcibly().waitFor();
    Outside.until(
        "the command is gone", () -> sh("grep -qv ') Z ' /proc/$(cat waiting)/stat").status() != 0);
    ok("touch go; stet apply --trace --json").counts("processed", 1);
  }

  @Test
  void aChangeOfTheSystemIsInDoubtAndUnderAllIsCertain() throws Exception {
    Outside.need("a mount namespace", "unshare -m true");
    fill(1, "input");
    write("release", "upgraded\n");
    write("run.sh", "cat /etc/issue");
    write("stet.toml", "src = 'data'\ncommand = ['sh', 'run.sh']\nstdout = true\n");
    String upgraded = "unshare -m sh -c 'mount --bind release /etc/issue && stet apply --json %s'";
    ok("stet apply --out some --trace; stet apply --out all --trace=all");
    ok(upgraded.formatted("--out some"))
        .counts("in_doubt", 1)
        .counts("tried", 1)
        .counts("processed", 1);
    assertThat(read("some/f00.txt")).isEqualTo("upgraded\n");
    ok(upgraded.formatted("--out all --trace=all")).counts("tried", 0).counts("processed", 1);
  }

  @Test
  void aHarmlessUpgradeIsTriedOnFiveItemsAndThenAccepted() throws Exception {
    Outside.need("a mount namespace", "unshare -m true");
    fill(14, "input");
    write("release", "upgraded\n");
    write("run.sh", "cat /etc/issue > /dev/null; date +%FT%T.%N");
    write("stet.toml", "src = 'data'\nout = 'output'\ncommand = ['sh', 'run.sh']\nstdout = true\n");
    String upgraded = "unshare -m sh -c 'mount --bind release /etc/issue && stet %s --json'";
    ok("stet apply");
    ok(upgraded.formatted("plan --depends \"!/etc/**\"")).counts("in_doubt", 0);
    ok(upgraded.formatted("plan")).counts("in_doubt", 14).counts("tried", 0);
    assertThat(ok(upgraded.formatted("apply")).counts("tried", 5).counts("todo", 0).err())
        .contains("/etc/issue changed");
    assertThat(ok(upgraded.formatted("apply")).counts("tried", 0).err()).isEmpty();
  }

  @Test
  void anItemThatReadsAKeptOutputFailsAndNamesIt() throws Exception {
    fill(1, "input");
    write("ref/a", "a");
    write("ref/b", "b");
    write("use.sh", "cat index/b");
    write(
        "stet.toml",
        """
        [steps.index]
        src = "ref"
        out = "index"
        command = ["cp", "{in}", "{out}"]
        [steps.use]
        src = "data"
        needs = ["index"]
        out = "output"
        shell = "sh use.sh > {out}"
        """);
    ok("stet apply; rm ref/b");
    assertThat(sh("stet apply").exits(1).err()).contains("index/b is an output that was kept");
    ok("echo back > ref/b; stet apply");
    assertThat(read("output/f00.txt")).isEqualTo("back\n");
  }

  @Test
  void stepsThatShareACacheDoNotRedoEachOther() throws Exception {
    fill(1, "input");
    write("cache", "");
    write("use.sh", "cat cache > /dev/null; echo $$ >> cache");
    write(
        "stet.toml",
        "command = ['sh', 'use.sh']\nstdout = true\n[steps.a]\nsrc = 'data'\nout = 'a'\nallow-empty = true\n[steps.b]\nfrom = 'a'\nout = 'b'\n");
    ok("stet apply");
    ok("stet apply --json").counts("todo", 0).counts("tried", 0);
  }
}
