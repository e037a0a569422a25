package dev.stet.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kernel's files as each kind of machine lays them out. No one machine has all kinds. */
class MachineMemoryTest {
  private static final long MIB = 1 << 20;

  @TempDir Path root;

  @BeforeEach
  void layOut() throws IOException {
    write("proc/meminfo", "MemTotal:       10240000 kB\nMemFree: 5 kB\n");
    write("proc/self/status", "Name:\tjava\nVmRSS:\t  102400 kB\n");
    write("proc/vmstat", "pgfault 1\noom_kill 7\n");
  }

  private void write(String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text.replace("ROOT", root.toString()));
  }

  private MachineMemory memory() {
    return new MachineMemory(root.resolve("proc"));
  }

  @Test
  void withoutACgroupCommandsGetNineTenthsOfTheMachine() {
    assertThat(memory().forCommands()).isEqualTo(9000 * MIB);
    assertThat(memory().kills()).isEqualTo(7);
  }

  @Test
  void inVersion2TheTightestAncestorCounts() throws IOException {
    write("proc/self/cgroup", "0::/a/b/c\n");
    write("proc/self/mountinfo", "30 1 0:26 / ROOT/cg rw shared:4 - cgroup2 cgroup2 rw\n");
    write("cg/a/memory.max", 2000 * MIB + "\n");
    write("cg/a/b/memory.max", 3000 * MIB + "\n");
    write("cg/a/b/memory.high", "max\n");
    write("cg/a/b/memory.events", "oom 5\noom_kill 2\noom_group_kill 0\n");

    assertThat(memory().forCommands()).isEqualTo(1800 * MIB);
    assertThat(memory().kills()).isEqualTo(2);
  }

  @Test
  void aContainerOfVersion1SeesItsCgroupAtTheTopAndLeavesRoomForStet() throws IOException {
    write("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/1\n0::/\n");
    write(
        "proc/self/mountinfo",
        """
        29 1 0:25 / ROOT/unified rw - cgroup2 cgroup2 rw
        30 1 0:26 / ROOT/cpu rw - cgroup cgroup rw,cpu
        31 1 0:27 /docker/1 ROOT/memory rw - cgroup cgroup rw,memory
        """);
    write("memory/memory.limit_in_bytes", "9223372036854771712\n");
    write("memory/memory.stat", "cache 1\nhierarchical_memory_limit " + 500 * MIB + "\n");
    write("memory/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n");

    assertThat(memory().limit()).isEqualTo(500 * MIB);
    assertThat(memory().forCommands()).isBetween(300 * MIB, 400 * MIB);
    assertThat(memory().kills()).isEqualTo(3);
  }
}
