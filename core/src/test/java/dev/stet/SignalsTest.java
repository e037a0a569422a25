package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.TraceMode;
import dev.stet.report.Tracing;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under a trace a signal does to a call what it would do without one. */
class SignalsTest extends JobTest {
  private static final String HANDLER =
      "import os, signal\nsignal.signal(signal.SIGALRM, lambda *_: None)\n";
  private static final String COUNT_MISSES =
      """
      signal.setitimer(signal.ITIMER_REAL, .0002, .0002)
      missed = sum(not os.path.exists('main.py') for _ in range(20000))
      signal.setitimer(signal.ITIMER_REAL, 0)
      print(missed)
      """;

  @BeforeEach
  void layOut() throws Exception {
    job.need("/usr/bin/python3");
    job.write("data/a.txt", "a");
    job.set(each -> each.trace(TraceMode.ON).stdout(true));
  }

  private String run(String line, String python) throws IOException {
    job.write("main.py", python);
    assertThat(job.shell(line).apply().ok()).as("%s", job.items).isTrue();
    return job.read("output/a.txt");
  }

  private Tracing tracing() {
    return job.stet().why(Path.of("a.txt")).recorded().orElseThrow().tracing();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"exec /usr/bin/python3 main.py", "(/usr/bin/python3 main.py; true) | cat"})
  void aTimerMakesNoFileLookMissing(String line) throws IOException {
    assertThat(run(line, HANDLER + COUNT_MISSES)).isEqualTo("0\n");
    assertThat(tracing()).isEqualTo(Tracing.TRACED);
  }

  @Test
  void anAlarmStillEndsTheWaitForANamedPipe() throws Exception {
    job.sh("mkfifo pipe");
    String python =
        """
        import signal
        signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
        signal.setitimer(signal.ITIMER_REAL, .3)
        try:
            open('pipe')
        except ZeroDivisionError:
            print('ended')
        """;
    assertThat(run("/usr/bin/python3 main.py", python)).isEqualTo("ended\n");
  }

  @Test
  void aSignalThatIsIgnoredWakesNoWait() throws IOException {
    String python =
        """
        import ctypes, os, time
        libc = ctypes.CDLL(None)
        if os.fork() == 0:
            time.sleep(.1)
            os._exit(0)
        print(libc.epoll_wait(libc.epoll_create(1), ctypes.create_string_buffer(99), 1, 500))
        """;
    assertThat(run("/usr/bin/python3 main.py", python)).isEqualTo("0\n");
  }

  @Test
  void aStoppedProcessStaysStoppedUntilItIsContinued() throws IOException {
    String python =
        """
        import os, signal
        child = os.fork()
        if child == 0:
            os.kill(os.getpid(), signal.SIGSTOP)
            os._exit(7)
        stopped = os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
        os.kill(child, signal.SIGCONT)
        print(stopped, os.WEXITSTATUS(os.waitpid(child, 0)[1]))
        """;
    assertThat(run("/usr/bin/python3 main.py", python)).isEqualTo("True 7\n");
  }

  @Test
  void aCommandMayUsePtraceItself() throws Exception {
    job.need("strace");
    assertThat(run("strace -e trace=openat cat main.py 2>&1", "text")).contains("openat(", "text");
  }

  @Test
  void whereSignalsCannotBeGuardedATouchedResultIsMadeAgainWithoutATrace() throws IOException {
    String usesPtrace = "import ctypes\nctypes.CDLL(None).ptrace(7, 0, 0, 0)\n";
    assertThat(run("/usr/bin/python3 main.py", usesPtrace + HANDLER + COUNT_MISSES))
        .isEqualTo("0\n");
    assertThat(job.warnings).anyMatch(warning -> warning.contains("a signal has interrupted"));
    assertThat(tracing()).isEqualTo(Tracing.UNTRACED);
  }
}
