package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.disk.Stamps;
import dev.stet.files.Names;
import dev.stet.job.Action;
import dev.stet.job.Check;
import dev.stet.report.Item;
import dev.stet.report.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;

/** Batches and retries change how often an action runs, and nothing that a run leaves. */
class BatchLawsTest extends Cases {
  /** What a program does with an input. It writes over whatever is in its way. */
  enum Behaviour {
    WRITES_ONE_FILE,
    WRITES_A_FOLDER,
    ADDS_A_TABLE,
    ADDS_A_SIDECAR,
    ADDS_A_PAGE,
    ADDS_A_README,
    ADDS_A_FILE_NAMED_LIKE_ANOTHER_ITEM,
    SKIPS_IN_SILENCE,
    FAILS_HALF_WAY
  }

  record Upload(String name, Behaviour behaviour) {}

  /** What a run left, who owns it, and who failed. */
  private record Left(
      Map<String, String> files, Map<String, List<String>> owners, Set<String> failed) {}

  @Property(tries = 300)
  void aBatchNeverGivesOneItemAnothersOutput(
      @ForAll("uploads") List<Upload> uploads,
      @ForAll @IntRange(min = 2, max = 8) int batch,
      @ForAll @IntRange(min = 1, max = 2) int jobs,
      @ForAll boolean optionalOutput) {
    assertThat(run(uploads, batch, jobs, optionalOutput))
        .isEqualTo(run(uploads, 1, 1, optionalOutput));
  }

  @Property(tries = 60)
  void editsRedoExactlyTheEditedInputs(
      @ForAll("withBatchesOrRetries") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("inputEdits") List<Edit> edits) {
    Project project = built(world, start);
    Map<String, String> before = project.inputs();
    edits.forEach(edit -> edit.applyTo(project));
    assertThat(project.assertConverges().paths(Result.PROCESSED, Result.REUSED))
        .isEqualTo(changed(before, project.inputs()));
  }

  @Property(tries = 60)
  void exactlyTheBrokenItemsFailAndTheFlakyOnesShowTheirTries(
      @ForAll("withBatchesOrRetries") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("someInputs") Set<String> broken) {
    Project project = new Project(world);
    project.settings = job -> job.reuse(false);
    start.forEach(edit -> edit.applyTo(project));
    project.broken.addAll(broken);
    project.broken.retainAll(project.inputs().keySet());

    Heard run = project.apply().ended();
    assertThat(run.paths(Result.FAILED)).isEqualTo(project.broken);
    for (Item item : run.items) {
      boolean failsFirst =
          broken.contains(item.path()) || project.inputs().get(item.path()).contains("2");
      assertThat(item.tries()).as(item.path()).isEqualTo(world.flaky() && failsFirst ? 2 : 1);
    }
    Set<String> failed = Set.copyOf(project.broken);
    assertThat(project.assertConverges().paths(Result.PROCESSED)).isEqualTo(failed);
  }

  @Provide
  Arbitrary<List<Upload>> uploads() {
    Arbitrary<String> names =
        Arbitraries.of("a.txt A.txt a a.dbf a-1.txt a.txt.idx a1.txt b b.txt c.txt".split(" "));
    // A program does the same with most inputs. Each other behaviour may have the batch halved,
    // which would hide a clash of names.
    return Arbitraries.of(Behaviour.class)
        .flatMap(
            usual -> {
              Arbitrary<Behaviour> behaviours =
                  Arbitraries.frequencyOf(
                      Tuple.of(3, Arbitraries.just(usual)),
                      Tuple.of(1, Arbitraries.of(Behaviour.class)));
              return evenly(Combinators.combine(names, behaviours).as(Upload::new), 2, 8);
            });
  }

  /** Each input has a folder of its own, so that their outputs meet only in a batch's folder. */
  private static Left run(List<Upload> uploads, int batch, int jobs, boolean optionalOutput) {
    Project project = new Project(new World(World.Kind.MIRROR, Check.HASH, Stamps.EXACT, jobs));
    for (int i = 0; i < uploads.size(); i++) {
      project.write("data/" + i + "/" + uploads.get(i).name, uploads.get(i).behaviour.name());
    }
    AtomicInteger calls = new AtomicInteger();
    Action program =
        all -> {
          calls.incrementAndGet();
          for (Action.Task task : all.batch()) {
            convert(task);
          }
        };
    project.settings =
        job -> job.include("**").action("1", program).batch(batch).optionalOutput(optionalOutput);

    Heard run = project.apply().ended();
    assertThat(run.items).hasSameSizeAs(uploads);
    assertThat(calls).hasValueLessThan(2 * uploads.size());
    return new Left(
        project.outputs(),
        run.items.stream().collect(Collectors.toMap(Item::path, Item::outputs)),
        run.paths(Result.FAILED));
  }

  private static void convert(Action.Task task) throws IOException {
    Behaviour behaviour = Behaviour.valueOf(Files.readString(task.in()));
    String name = Names.name(task.path());
    String stem = Names.stem(name);
    List<String> files =
        switch (behaviour) {
          case WRITES_ONE_FILE, FAILS_HALF_WAY -> List.of(name);
          case WRITES_A_FOLDER -> List.of(name + "/part");
          case ADDS_A_TABLE -> List.of(name, stem + ".dbf");
          case ADDS_A_SIDECAR -> List.of(name, name + ".idx");
          case ADDS_A_PAGE -> List.of(name, stem + "-1.txt");
          case ADDS_A_README -> List.of(name, "readme");
          case ADDS_A_FILE_NAMED_LIKE_ANOTHER_ITEM -> List.of(name, "b.html");
          case SKIPS_IN_SILENCE -> List.of();
        };
    for (String file : files) {
      Path path = task.out().resolveSibling(file);
      Files.createDirectories(path.getParent());
      Files.writeString(path, "from " + task.path());
    }
    if (behaviour == Behaviour.FAILS_HALF_WAY) {
      throw new IOException("this input is broken");
    }
  }
}
