package dev.stet.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.system.Libc;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A test that takes a boolean runs both with the actions of glibc 2.34 and without them. */
@Timeout(60)
class LauncherTest {
  private static final Deadline NEVER = Deadline.after(Duration.ofDays(1));
  private static final Map<String, String> VARIABLES =
      Map.of("PATH", "/usr/bin:/bin", "RAW", "caf\uDCE9", "my.prop", "a\nb");

  @TempDir Path folder;
  private boolean modern = true;

  private record Ended(int status, String output) {}

  /** Runs a shell line in the current folder, with its standard output in a file. */
  static final class Host {
    static void main(String[] args) throws Exception {
      Launch launch = new Launch(List.of("/bin/sh", "-c", args[0]), VARIABLES, ".", args[1]);
      new Launcher().run(launch, (_, _, _) -> {}, (_, _, _) -> {}, NEVER);
    }
  }

  /** Starts a shell line as a launcher does, but exits before it tells the watchdog the id. */
  static final class HostThatDiesEarly {
    static void main(String[] args) throws Exception {
      Pipe errors = new Pipe();
      Watchdog watchdog = Watchdog.running();
      errors.open(new NativeMemory(8));
      String mark = Watchdog.markOf(errors);
      watchdog.expect(mark);
      Launch launch =
          new Launch(List.of("/bin/sh", "-c", args[0]), Variables.of(VARIABLES), ".", null, true);
      int pid =
          new Spawner(null).spawn(launch.withMark(mark), Pipe.NONE, Pipe.NONE, errors.writeEnd());
      Libc.WAITPID.call(pid, 0, 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"env -i sleep 600", "sleep 600 >&- 2>&-"})
  void whatACommandLeftBeforeItsIdWasKnownIsFound(String left) throws Exception {
    String line = left + " & until grep -q ^sleep /proc/$!/comm; do :; done; echo $! > left";
    assertThat(startJvm(HostThatDiesEarly.class.getName(), line).waitFor()).isZero();
    awaitDeath(pidIn("left"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anyBytesReachArgumentsVariablesAndTheFolder(boolean modern) throws Exception {
    this.modern = modern;
    folder = Files.createDirectory(Names.resolve(folder.toRealPath(), "d\uDCFF 東"));
    String odd = "a'\n$(b)\uDC80é";
    assertThat(run("sh", "-c", "printf '%s|' \"$0\" \"$RAW\" \"$(pwd -P)\"", odd))
        .isEqualTo(new Ended(0, odd + "|caf\uDCE9|" + Names.whole(folder) + "|"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVariableThatAShellWouldDropReachesAProgramHoweverItIsNamed(boolean modern)
      throws Exception {
    this.modern = modern;
    Files.createDirectory(folder.resolve("a=b"));
    Files.createSymbolicLink(folder.resolve("a=b/printenv"), Path.of("/usr/bin/printenv"));
    for (String program : List.of("printenv", "/usr/bin/printenv", "a=b/printenv")) {
      assertThat(run(program, "my.prop")).as(program).isEqualTo(new Ended(0, "a\nb\n"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aProcessInheritsNoDescriptorAndNoSignalState(boolean modern) throws Exception {
    this.modern = modern;
    try (InputStream _ = Files.newInputStream(Files.createFile(folder.resolve("open")))) {
      assertThat(run("/bin/sh", "-c", "ls /proc/$$/fd; true").output).isEqualTo("0\n1\n2\n");
    }
    assertThat(run("/bin/grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status").output)
        .matches("SigBlk:\t0+\nSigIgn:\t0+\n");
    String[] stat = run("/bin/cat", "/proc/self/stat").output.split(" ", -1);
    assertThat(stat[5]).as("its session").isEqualTo(stat[0]);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatCannotBeExecutedEndsAsInAShell(boolean modern) throws Exception {
    this.modern = modern;
    script("bare", "echo \"ran $1\"", "rwx------");
    script("orphaned", "#!/no/such/interpreter", "rwx------");
    script("plain", "true", "rw-------");
    assertThat(run("./bare", "it")).isEqualTo(new Ended(0, "ran it\n"));
    assertThat(run("./orphaned").status).isEqualTo(127);
    assertThat(run("./plain").status).isEqualTo(126);
    assertThat(run("no-such-program").status).isEqualTo(127);
    assertThat(run("sh", "-c", "kill -SEGV $$").status).isEqualTo(139);
  }

  @Test
  void aFailedStartNamesTheProgramAndLeaksNoDescriptor() throws Exception {
    run("/bin/true");
    long before = openDescriptors();
    for (int i = 0; i < 20; i++) {
      assertThatIOException()
          .isThrownBy(() -> run("/bin/true", "x".repeat(200_000)))
          .withMessageContaining("/bin/true cannot be started");
      run("/bin/true");
    }
    assertThat(openDescriptors()).isLessThan(before + 10);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "trap '' TERM; sleep 600 & echo $! > left",
        "trap '' TERM; yes & echo $! > left",
        "timeout 600 sh -c 'echo $$ > left; exec sleep 600' >&- 2>&- & until [ -s left ]; do :; done"
      })
  void nothingOfASessionOutlivesTheLauncher(String line) throws Exception {
    assertThat(run("sh", "-c", line).status).isZero();
    awaitDeath(pidIn("left"));
  }

  @Test
  void aProcessThatClosesItsStreamsIsStillWaitedFor() throws Exception {
    assertThat(run("sh", "-c", "exec >&- 2>&-; sleep 0.1; exit 3").status).isEqualTo(3);
  }

  @Test
  void aKilledJvmLeavesNoGrandchildEvenInAnotherGroup() throws Exception {
    String inner = "trap \"\" TERM HUP; echo $$ > left; exec sleep 600";
    Process host =
        startJvm(
            Host.class.getName(), "env -i timeout 600 sh -c '" + inner + "'; true", "/dev/null");
    long left = pidIn("left");
    List<ProcessHandle> all = host.descendants().toList();
    host.destroyForcibly().waitFor();
    awaitDeath(left);
    for (ProcessHandle each : all) {
      awaitDeath(each.pid());
    }
  }

  /** The new process blocks in opening a named pipe, so the JVM has not been told its id. */
  @Test
  void aJvmThatIsKilledWithinTheSpawnLeavesNoOrphan() throws Exception {
    run("mkfifo", "fifo");
    Process host = startJvm(Host.class.getName(), "sleep 600", folder.resolve("fifo").toString());
    until(() -> host.children().count() == 2);
    List<ProcessHandle> children = host.children().toList();
    host.destroyForcibly().waitFor();
    for (ProcessHandle each : children) {
      awaitDeath(each.pid());
    }
  }

  @Test
  void aJvmThatDeniesNativeAccessIsToldTheWayOn() throws Exception {
    Process host =
        startJvm("--illegal-native-access=deny", Host.class.getName(), "true", "/dev/null");
    assertThat(host.getErrorStream())
        .asString(StandardCharsets.UTF_8)
        .contains("StetException", "--enable-native-access");
  }

  private Ended run(String... words) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Sink both = (data, from, length) -> bytes.write(data, from, Math.min(length, 1000));
    Launch launch = new Launch(List.of(words), VARIABLES, Names.whole(folder), null);
    try (Launcher launcher =
        new Launcher(modern ? new Spawner(null) : new Spawner(null, false), new UsageMeter())) {
      int status = launcher.run(launch, both, both, NEVER).orElseThrow();
      return new Ended(status, Names.decode(bytes.toByteArray(), 0, bytes.size()));
    }
  }

  private Process startJvm(String... arguments) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    List<String> words = new ArrayList<>(List.of(java, "-cp", classPath));
    words.addAll(List.of(arguments));
    return new ProcessBuilder(words).directory(folder.toFile()).start();
  }

  private void script(String name, String text, String mode) throws IOException {
    Files.setPosixFilePermissions(
        Files.writeString(folder.resolve(name), text + "\n"),
        PosixFilePermissions.fromString(mode));
  }

  private long pidIn(String name) throws Exception {
    Path file = folder.resolve(name);
    until(() -> Files.exists(file) && Files.size(file) > 0);
    return Long.parseLong(Files.readString(file).strip());
  }

  private static long openDescriptors() throws IOException {
    return Trees.list(Path.of("/proc/self/fd")).size();
  }

  private static void awaitDeath(long pid) throws Exception {
    until(
        () -> {
          try {
            return Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") Z ");
          } catch (IOException _) {
            return true;
          }
        });
  }

  private static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }
}
