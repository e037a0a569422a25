package dev.stet.slurm;

import dev.stet.job.Job;
import dev.stet.job.JobBuilder;
import dev.stet.job.StetException;
import dev.stet.job.Work;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.scan.Names;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries to a node the settings that bear on one item. The values of {@code env} may be secret, so
 * they go in the task's environment and not in its order.
 */
final class JobCodec {
  /** Under their own names they would act on sbatch and the JVM, as they do not in a local run. */
  private static final String CARRIER = "STET_CARRIED_";

  private JobCodec() {}

  static Map<String, String> variables(Job job) {
    Map<String, String> carried = new HashMap<>();
    job.env()
        .forEach(
            (name, value) ->
                carried.put(CARRIER + name, HexFormat.of().formatHex(Names.bytes(value))));
    return carried;
  }

  static void pack(Job job, Packer to) {
    to.text(Names.whole(job.src())).text(Names.whole(job.directory()));
    to.text(Names.whole(job.state())).text(job.outName());
    pack(job.out().map(Names::whole), to);
    switch (job.work().orElseThrow()) {
      case Work.Command command -> pack(command.words(), to.count(0));
      case Work.Shell shell -> to.count(1).text(shell.line());
      case Work.Lambda _ -> throw new IllegalArgumentException("an action cannot leave its JVM");
    }
    to.count(job.stdout() ? 1 : 0).count(job.worker() ? 1 : 0).count(job.allowEmpty() ? 1 : 0);
    pack(job.companions(), to);
    pack(job.depends(), to);
    pack(job.dependsEnv(), to);
    pack(job.params().keySet(), to);
    job.params().values().forEach(to::text);
    pack(job.env().keySet(), to);
    pack(job.probe(), to);
    pack(job.recipeVersion(), to);
    pack(job.validate(), to);
    pack(job.failOnStderr(), to);
    pack(job.timeout().map(Duration::toString), to);
    to.text(job.settle().toString()).count(job.readers());
  }

  /** The job as a task runs it: one item at a time. */
  static Job unpack(Unpacker from, Map<String, String> environment) {
    JobBuilder job = Job.from(path(from.text())).directory(path(from.text())).jobs(1);
    job.state(path(from.text())).outName(from.text());
    each(from, out -> job.out(path(out)));
    if (from.count() == 0) {
      job.command(texts(from));
    } else {
      job.shell(from.text());
    }
    job.stdout(from.count() == 1).worker(from.count() == 1).allowEmpty(from.count() == 1);
    job.companions(texts(from)).depends(texts(from)).dependsEnv(texts(from));
    each(from, name -> job.param(name, from.text()));
    each(from, name -> job.env(name, carried(name, environment.get(CARRIER + name))));
    each(from, job::probe);
    each(from, job::recipeVersion);
    each(from, job::validate);
    each(from, job::failOnStderr);
    each(from, timeout -> job.timeout(Duration.parse(timeout)));
    return job.settle(Duration.parse(from.text())).readers(from.smallCount()).build();
  }

  private static String carried(String name, @Nullable String hex) {
    if (hex == null) {
      throw StetException.invalid(
          "env", name + " did not reach the node. The cluster must allow sbatch --export=ALL.");
    }
    byte[] bytes = HexFormat.of().parseHex(hex);
    return Names.decode(bytes, 0, bytes.length);
  }

  private static Path path(String whole) {
    return Names.resolve(Path.of("/"), whole);
  }

  private static void pack(Optional<String> text, Packer to) {
    pack(text.map(List::of).orElse(List.of()), to);
  }

  private static void pack(Collection<String> texts, Packer to) {
    to.count(texts.size());
    texts.forEach(to::text);
  }

  private static String[] texts(Unpacker from) {
    String[] texts = new String[from.smallCount()];
    for (int i = 0; i < texts.length; i++) {
      texts[i] = from.text();
    }
    return texts;
  }

  private static void each(Unpacker from, Consumer<String> use) {
    List.of(texts(from)).forEach(use);
  }
}
