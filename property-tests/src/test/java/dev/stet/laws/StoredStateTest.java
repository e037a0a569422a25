package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Stet;
import dev.stet.disk.Fault;
import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;

/** Any cut or flipped bit in stored state is recovered from, or reported with ways on that work. */
class StoredStateTest extends Cases {
  private static final Project YOUNG = stored(false);
  private static final Project COMPACTED = stored(true);

  @Property(tries = 800)
  void anyCutOrFlippedBitIsHarmlessOrReported(
      @ForAll boolean compacted, @ForAll boolean cut, @ForAll Random luck) {
    Project project = compacted ? COMPACTED : YOUNG;
    List<String> names =
        project.stored().keySet().stream()
            .filter(name -> name.startsWith("manifest") || luck.nextInt(5) == 0)
            .toList();
    String name = names.get(luck.nextInt(names.size()));
    String bytes = project.stored().get(name);
    // Headers are short, and each of their fields has its own check.
    int at = luck.nextInt(luck.nextInt(4) == 0 ? Math.min(64, bytes.length()) : bytes.length());
    char flipped = (char) (bytes.charAt(at) ^ 1 << luck.nextInt(8));
    survive(
        project,
        name,
        bytes.substring(0, at) + (cut ? "" : flipped + bytes.substring(at + 1)),
        luck);
  }

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void aManifestFileThatIsMissingBesideTheOtherIsReported(@ForAll boolean snapshot) {
    Project project = new Project(COMPACTED);
    project.delete(project.state() + (snapshot ? "/manifest.snapshot" : "/manifest.journal"));

    assertThat(project.apply().stop.kind()).isEqualTo(StetException.Kind.DAMAGED_STATE);

    project.apply(Option.FORCE).ended();
    project.assertConverges();
  }

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void aLossOfPowerWhileDamageIsSetAsideLeavesItReportedOrMended(@ForAll boolean snapshot) {
    Project project = new Project(COMPACTED);
    project.write(
        project.state() + (snapshot ? "/manifest.snapshot" : "/manifest.journal"), "junk");
    boolean struck = true;
    for (int step = 0; struck; step++) {
      Project survivor = new Project(project);
      survivor.disk.failAt(step, Fault.POWER_LOSS);
      survivor.attempt(_ -> {}, stet -> stet.apply(Option.FORCE));
      struck = survivor.disk.recover(new Random(step));
      StetException stop = survivor.apply().stop;
      if (stop != null) {
        assertThat(stop.kind()).isEqualTo(StetException.Kind.DAMAGED_STATE);
        survivor.apply(Option.FORCE).ended();
      }
      survivor.assertConverges();
      assertThat(survivor.stored())
          .as("the damaged file, after step " + step)
          .containsValue("junk");
    }
  }

  /** Ends with a.txt as it was first recorded, so that losing the last records would hide work. */
  private static Project stored(boolean compacted) {
    World world = new World(World.Kind.UNCHECKED, Check.MTIME, Stamps.EXACT, 1);
    Project project =
        built(
            world,
            List.of(
                new Edit.Write("a.txt", "p1", Edit.Dated.NOW),
                new Edit.Write("d.txt", "s1", Edit.Dated.NOW)));
    while (compacted && !project.stored().containsKey("manifest.snapshot")) {
      project.apply(Option.FORCE).ok();
    }
    project.write("data/a.txt", "p2");
    project.write("data/b.txt", "p2");
    project.broken.add("b.txt");
    project.apply().ended();
    project.write("data/a.txt", "p1");
    project.broken.clear();
    return project;
  }

  private static void survive(Project whole, String name, String damaged, Random luck) {
    Project project = new Project(whole);
    project.write(project.state() + "/" + name, damaged);
    Heard report = project.run(_ -> {}, Stet::report);
    Heard run = project.apply();
    if (run.stop == null) {
      report.ended();
      assertThat(run.ok().ran)
          .as("the work despite damage to " + name)
          .containsExactly("a.txt", "b.txt");
      project.assertRebuilt();
      return;
    }
    assertThat(run.stop.kind()).isEqualTo(StetException.Kind.DAMAGED_STATE);
    assertThat(run.stop).hasMessageContainingAll("/" + name, "adopt", "--force");
    assertThat(project.outputs()).isEqualTo(whole.outputs());
    assertThat(project.stored()).containsEntry(name, damaged);
    if (luck.nextInt(10) == 0) {
      project
          .run(_ -> {}, luck.nextBoolean() ? Stet::adopt : stet -> stet.apply(Option.FORCE))
          .ok();
      project.assertConverges();
      assertThat(project.stored()).as("the damaged file is kept").containsValue(damaged);
    }
  }
}
