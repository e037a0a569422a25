package dev.stet.apply.adopt;

import static java.util.Objects.requireNonNull;

import dev.stet.execute.ItemCommands;
import dev.stet.execute.Slots;
import dev.stet.files.Names;
import dev.stet.process.Call;
import dev.stet.process.PlaceInRun;
import dev.stet.recipe.Templates;
import dev.stet.report.Failure;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.ListedFile;
import dev.stet.store.LocalInput;
import dev.stet.store.Output;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import dev.stet.store.StoredFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Runs the job's {@code validate} line on outputs that are published already, {@code jobs} at a
 * time.
 */
public final class PublishedValidator {
  private final Settings job;
  private final Templates templates;
  private final Source source;
  private final Destination destination;
  private final Consumer<String> warn;
  private final Slots.OfStep slots;

  public PublishedValidator(
      Settings job,
      Templates templates,
      Source source,
      Destination destination,
      Consumer<String> warn) {
    this.job = job;
    slots = new Slots().ofStep(job, 0);
    this.templates = templates;
    this.source = source;
    this.destination = destination;
    this.warn = warn;
  }

  /** Several threads call it. */
  Optional<Failure> validate(Input input, String main) throws IOException, InterruptedException {
    if (templates.validate() == null) {
      return Optional.empty();
    }
    Path folder = Files.createTempDirectory("stet-validate");
    int slot = slots.take(0);
    try (LocalInput local = source.open(input);
        ItemCommands commands = new ItemCommands(job, templates, null, warn);
        Call call =
            Call.prepare(
                templates,
                input.key(),
                local.paths(),
                main.isEmpty() ? null : local(main, folder.resolve("out")),
                folder.resolve("item"),
                new PlaceInRun(slot, 1))) {
      return commands.validate(call);
    } finally {
      slots.release(slot);
      Staging.discard(folder);
    }
  }

  private Path local(String main, Path copies) throws IOException {
    StoredFiles files = destination.files();
    if (files.isLocal()) {
      return files.locate(main);
    }
    for (Output output : destination.readWithSidecars(main)) {
      Path copy = Names.resolve(copies, output.name());
      Files.createDirectories(requireNonNull(copy.getParent()));
      files.fetch(ListedFile.of(output), copy);
    }
    return Names.resolve(copies, main);
  }
}
