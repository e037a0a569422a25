package dev.stet;

import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Volume;
import dev.stet.plan.Context;
import dev.stet.plan.Places;
import dev.stet.plan.Tally;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.RecipeWatch;
import dev.stet.recipe.Templates;
import dev.stet.run.Programs;
import dev.stet.run.Shell;
import dev.stet.scan.Readers;
import dev.stet.scan.Selection;
import dev.stet.scan.Source;
import dev.stet.spec.Spec;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A job that has passed every check that runs nothing and writes nothing. */
record Setup(Spec job, Templates templates, Selection selection, Places places, RecipeFiles files) {
  static Setup of(Spec job) throws IOException {
    Templates templates = Templates.of(job);
    Selection selection = new Selection(job.include(), job.exclude(), job.only());
    Places places = Places.of(job);
    Programs.check(job, templates);
    return new Setup(
        job, templates, selection, places, new RecipeFiles(job, templates, places.fenced()));
  }

  /** Works out the recipe, and starts the readers. */
  Context open(Tally tally) throws IOException, InterruptedException {
    RecipeWatch watch = new RecipeWatch(job, files, tally::warn);
    Recipe recipe = Recipe.of(job, watch.digests(), probe());
    Volume volume = Volume.of(places.src());
    Source source =
        new Source(places.src(), volume, templates.companions(), job.clock(), tally.meter()::read);
    Volume outputs =
        places.out() == null ? volume : Volume.of(Places.nearestExisting(places.out()));
    tally.started(recipe.hex());
    Readers readers =
        new Readers(
            outputs == Volume.SHARE && job.checkOutputs() ? outputs : volume, job.readers());
    return new Context(
        job,
        templates,
        selection,
        places,
        source,
        new Fingerprinter(outputs, _ -> {}),
        readers,
        watch,
        recipe,
        tally);
  }

  private @Nullable String probe() throws IOException, InterruptedException {
    if (templates.probe() == null) {
      return null;
    }
    try (Shell shell = new Shell(job)) {
      return shell.probe(templates.probe());
    }
  }
}
