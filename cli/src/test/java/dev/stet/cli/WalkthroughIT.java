package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Types the commands of the manual's console blocks into one shell, and expects what they show. */
class WalkthroughIT extends InProject {
  private static final Pattern BLOCK = Pattern.compile("(?s)```console\n(.*?)```");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "README.md",
        "docs/dependencies.md",
        "docs/cache.md",
        "docs/projects.md",
        "docs/guides/existing-script.md",
        "docs/guides/pipeline.md",
        "docs/guides/from-make.md",
        "docs/guides/database.md",
        "docs/guides/why.md"
      })
  void thePageShowsWhatItsCommandsPrint(String page) throws Exception {
    ok(
        "rm -r data stet.toml; echo 'exec stet \"$@\"' > stet; chmod +x stet; tar -c -C '%s' --exclude output --exclude .stet fixtures/demo fixtures/ranking | tar -x"
            .formatted(CHECKOUT));
    Outside.need("make");
    Outside.need("sqlite3");
    StringBuilder script = new StringBuilder("exec 2>&1\n");
    StringBuilder shown = new StringBuilder();
    Matcher blocks = BLOCK.matcher(Files.readString(CHECKOUT.resolve(page)));
    while (blocks.find()) {
      for (String line : blocks.group(1).lines().toList()) {
        if (line.startsWith("$ ")) {
          script.append("echo '$'\n").append(line.substring(2)).append('\n');
          shown.append("\\$\n");
        } else {
          shown.append(
              line.equals("...") ? "(?:(?!\\$\n).*\n)*" : Pattern.quote(withoutTimes(line)) + "\n");
        }
      }
    }
    assertThat(script).contains("stet apply");
    assertThat(withoutTimes(ok(script.toString()).out())).matches(shown.toString());
  }

  @Test
  void theGuideToBucketsQuotesTheExampleThatIsTested() throws IOException {
    String quoted =
        Files.readString(CHECKOUT.resolve("docs/guides/bucket.md")).split("```(toml\n)?")[1];
    assertThat(Files.readString(CHECKOUT.resolve("fixtures/bucket/stet.toml"))).contains(quoted);
  }

  @Test
  void everyLinkOfTheManualLeadsToAFile() throws IOException {
    List<Path> pages =
        new ArrayList<>(
            List.of(CHECKOUT.resolve("README.md"), CHECKOUT.resolve("fixtures/README.md")));
    try (Stream<Path> docs = Files.walk(CHECKOUT.resolve("docs"))) {
      docs.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
    }
    for (Path page : pages) {
      Pattern.compile("]\\((?!https?:)([^)#]+)")
          .matcher(Files.readString(page))
          .results()
          .forEach(
              link ->
                  assertThat(page.resolveSibling(link.group(1))).as("a link in " + page).exists());
    }
  }

  private static String withoutTimes(String text) {
    return text.replaceAll("[0-9.]+ m?s\\b", "TIME");
  }
}
