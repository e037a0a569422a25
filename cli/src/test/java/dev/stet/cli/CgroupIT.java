package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs in a real memory cgroup, which each test makes below its own. */
class CgroupIT extends InProject {
  /** Prints the folder of a new cgroup of 400 MiB without swap, of version 1 or else 2. */
  private static final String MAKE =
      """
      if own=$(grep -E '^[0-9]+:([^:]*,)?memory[,:]' /proc/self/cgroup); then
        top=/sys/fs/cgroup/memory limit=memory.limit_in_bytes swap=memory.swappiness
      else
        own=$(grep ^0:: /proc/self/cgroup) top=/sys/fs/cgroup limit=memory.max swap=memory.swap.max
      fi
      new=$(mktemp -d "$top${own#*:*:}/stet-test-XXXXXX") || exit
      { echo 400M > "$new/$limit" && sh -c 'echo $$ > "$0/cgroup.procs"' "$new"; } || { rmdir "$new"; exit 1; }
      echo 0 > "$new/$swap"
      echo "$new"
      """;

  /**
   * Takes as many MiB as its input says. In a first try it keeps them until the kernel has killed
   * something, so that the commands meet however slowly each starts.
   */
  private static final String EAT =
      """
      import os, re, sys, time
      def kills():
          counts = [os.environ["CGROUP"] + "/memory." + name for name in ("oom_control", "events")]
          return int(re.search(r"oom_kill (\\d+)", open(next(filter(os.path.exists, counts))).read())[1])
      def eat(source, target):
          kept = b"x" * (int(open(source).read().split()[0]) << 20)
          time.sleep(0.3)
          while kills() == 0: time.sleep(0.05)
          open(target, "w").write(str(kills()))
      if sys.argv[1:]:
          eat(*sys.argv[1:])
      else:
          import json
          for item in map(json.loads, sys.stdin):
              eat(item["in"], item["out"])
              print(json.dumps({"id": item["id"], "ok": True}))
      """;

  private String cgroup = "";

  @BeforeEach
  void makeTheCgroup() throws Exception {
    Outside.need("python3");
    Ran made = sh(MAKE);
    assumeTrue(made.status() == 0, "no memory cgroup can be made here");
    cgroup = made.out().strip();
    write("eat.py", EAT);
  }

  @AfterEach
  void removeTheCgroup() throws Exception {
    if (!cgroup.isEmpty()) {
      // The watchdog outlives stet by a moment.
      Outside.until("the cgroup is empty", () -> sh("rmdir '" + cgroup + "'").status() == 0);
    }
  }

  private void job(String work) throws Exception {
    write("stet.toml", "src = 'data'\nout = 'output'\n" + work + "\n");
  }

  private Ran apply(String flags) throws Exception {
    return sh(
        "export CGROUP='%s'; echo $$ > \"$CGROUP/cgroup.procs\" && exec stet apply --json %s"
            .formatted(cgroup, flags));
  }

  private int kills() throws Exception {
    String counts = sh("cd '" + cgroup + "'; cat memory.oom_control memory.events").out();
    return Integer.parseInt(counts.replaceFirst("(?s).*oom_kill (\\d+).*", "$1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          command = ['python3', 'eat.py', '{in}', '{out}'] # false
          shell = 'python3 eat.py {in} {out} || exit 1'    # false
          shell = 'python3 eat.py {in} {out} || echo cut > {out}' # false
          command = ['python3', 'eat.py']                  # true
          """)
  void commandsThatDoNotFitTogetherAllFinishInOneRunAndAreThenKeptApart(String work, boolean worker)
      throws Exception {
    fill(5, "190");
    job(work + "\njobs = 3\nworker = " + worker);

    apply("").exits(0).counts("processed", 5);

    assertThat(ok("cat output/*").out()).doesNotContain("cut");
    int kills = kills();
    assertThat(kills).as("only the first items meet").isBetween(1, 3);
    apply("--force").exits(0).counts("processed", 5);
    assertThat(kills()).isEqualTo(kills);
  }

  @Test
  void stetIsSparedThoughItIsTheLargestProcess() throws Exception {
    fill(16, "25");
    job("command = ['python3', 'eat.py', '{in}', '{out}']\njobs = 16\nmax-memory = '1G'");

    apply("").exits(0).counts("processed", 16);

    assertThat(kills()).isPositive();
  }

  @Test
  void anItemThatIsTooLargeEvenAloneFailsByItself() throws Exception {
    fill(3, "10");
    write("data/huge.txt", "600");
    job("command = ['python3', 'eat.py', '{in}', '{out}']\njobs = 4");

    Ran ran = apply("").exits(1).counts("processed", 3).counts("failed", 1);

    assertThat(ran.out()).contains("for lack of memory");
    assertThat(kills()).isEqualTo(2);
  }
}
