package dev.stet.recipe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.OtherSteps;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.dependency.SharedFiles;
import dev.stet.report.RecipeChange;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import dev.stet.store.JobFolders;
import dev.stet.store.Selection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecipeFilesTest {
  @TempDir Path folder;
  private Settings job;

  @BeforeEach
  void makeJob() throws IOException {
    write("config/main.ini", "config/sub/.nested");
    job =
        new Settings(folder)
            .with(Keys.DIRECTORY, Optional.of(folder))
            .with(Keys.WORK, Optional.of(new Work.ShellLine("true")))
            .with(Keys.DEPENDS, List.of("config"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"config", "config/", "config/**"})
  void dotFilesInANamedFolderChangeTheRecipe(String glob) throws IOException {
    job = job.with(Keys.DEPENDS, List.of(glob));
    Recipe before = recipe();
    write("config/.env", "config/.keys/one");
    Recipe after = recipe();
    assertThat(after.id()).isNotEqualTo(before.id());
    assertThat(after.changesFrom(before))
        .extracting(RecipeChange::part)
        .containsExactly("file config/.env", "file config/.keys/one");
  }

  @Test
  void pwdInALineIsTheJobsFolderWhereverStetWasStarted() throws IOException {
    write("header");
    job = job.with(Keys.WORK, Optional.of(new Work.ShellLine("cat \"$PWD/header\"")));
    assertThat(recipe().parts()).containsKey("file $PWD/header");
  }

  @Test
  void theIdIsTheOneThatTheFirstReleaseGave() throws IOException {
    write("ref/dem.img", "ref/dem.prj");
    job = job.with(Keys.WORK, Optional.of(new Work.ShellLine("true ref/dem.img")));
    Recipe released = recipe();
    assertThat(released.hex()).isEqualTo("ddf14e9e7c927885");
    write("config/.env", "ref/dem.hdr", "ref/dem.ige");
    assertThat(recipe().changesFrom(released))
        .extracting(RecipeChange::part)
        .containsExactly("file config/.env", "file ref/dem.hdr", "file ref/dem.ige");
  }

  @Test
  void theFilesOfToolsAndExcludedOnesDoNotCount() throws IOException {
    job = job.with(Keys.DEPENDS, List.of("config", "!.mine"));
    for (String name :
        ".main.ini.swp .#main.ini .main.ini.un~ .git/HEAD .stet/lock .DS_Store .nfs01 .mypy_cache/a .keys/.a.swo .mine"
            .split(" ", -1)) {
      write("config/" + name);
    }
    assertThat(watch().digests()).containsOnlyKeys("config/main.ini", "config/sub/.nested");
  }

  @Test
  void aWildcardStillPassesOverDotFiles() throws IOException {
    write("config/.old.ini");
    job = job.with(Keys.DEPENDS, List.of("config/*.ini"));
    assertThat(watch().digests()).containsOnlyKeys("config/main.ini");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDotFileThatIsAlsoNamedIsNamedOutright(boolean namedFirst) throws IOException {
    write("config/.env", "config/.other");
    List<String> globs = List.of("config/.env", "config");
    job = job.with(Keys.DEPENDS, namedFirst ? globs : globs.reversed());
    assertThat(files().namedOutright())
        .containsKey("config/.env")
        .doesNotContainKey("config/.other");
  }

  @Test
  void oneCheckSeesWhatHappenedSinceTheLast() throws Exception {
    write("config/.env");
    RecipeDependencies watch = watch();
    long began = System.nanoTime();
    watch.check();
    assertThat(watch.wereTouchedAfter(began)).isFalse();
    Files.setLastModifiedTime(folder.resolve("config/main.ini"), FileTime.fromMillis(5000));
    watch.check();
    assertThat(watch.wereTouchedAfter(began)).isTrue();
    Files.writeString(folder.resolve("config/.env"), "edited");
    assertThatExceptionOfType(RecipeDependencies.Changed.class)
        .isThrownBy(watch::check)
        .withMessageContaining("config/.env changed");
  }

  @Test
  void afterNamesItsOwnFilesButNotTheTargetsOfItsRedirections() throws IOException {
    write("merge.sh", "style.qml", "merged", "log");
    job = job.with(Keys.AFTER, Optional.of("./merge.sh --style=style.qml absent > merged 2>> log"));
    assertThat(files().namedByAfter())
        .isEqualTo(
            Map.of(
                "./merge.sh", folder.resolve("./merge.sh"),
                "style.qml", folder.resolve("style.qml")));
    assertThat(watch().digests()).containsOnlyKeys("config/main.ini", "config/sub/.nested");
  }

  private RecipeFiles files() {
    return new RecipeFiles(job, Templates.of(job), List.of());
  }

  private JobDependencies dependencies() throws IOException {
    JobDependencies.Surroundings around =
        new JobDependencies.Surroundings(
            JobFolders.of(job),
            new Selection(List.of(), List.of(), List.of()),
            null,
            Map.of(),
            new SharedFiles(),
            OtherSteps.NONE,
            false);
    return new JobDependencies(job, Templates.of(job), files(), null, around, _ -> {});
  }

  private RecipeDependencies watch() throws IOException {
    return dependencies().recipeFiles();
  }

  private Recipe recipe() throws IOException {
    return dependencies().recipe();
  }

  private void write(String... names) throws IOException {
    for (String name : names) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), "x");
    }
  }
}
